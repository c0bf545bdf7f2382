"""The whole job in a browser. docs/app.md describes the screens, and the files that hold the work."""
