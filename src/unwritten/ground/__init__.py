"""Rule x instance -> sparse rows `lo <= a.x <= hi`."""
