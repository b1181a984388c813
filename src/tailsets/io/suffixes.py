"""The names that tables have. Nothing is imported here, so that asking costs nothing."""

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".gz", ".xlsx")


def is_table(name: str) -> bool:
    return name.lower().endswith(TABLE_SUFFIXES)
