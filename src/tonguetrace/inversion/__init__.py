"""The model file, running it on files and streams, and fusing sound with the face."""
