"""Getting datasets in and out: import, labels, duplicates, splits, export, the ISIC Archive."""
