"""One thin file a spider: arguments in, tasks and items out."""
