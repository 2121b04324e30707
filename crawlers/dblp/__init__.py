"""Co-author graphs from dblp: its three sources, the rules that select papers, and the graph that results."""
