"""Private. Real time and files: connecting, serving, recording and loading."""
