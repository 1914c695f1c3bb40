"""Reading and writing: sound, video, motion formats, labels and tracks."""
