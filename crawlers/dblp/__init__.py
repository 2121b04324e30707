"""dblp's records and the co-author graph made from them."""
