"""The grid layout: people down, days across, a code in each cell."""
