"""Running shops: one by itself, or a folder of them in one process."""
