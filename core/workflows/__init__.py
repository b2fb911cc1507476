"""Work that spans several parts, on a workspace's datasets."""
