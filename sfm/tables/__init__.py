"""File formats: Parquet schemas, atomic writers and other tools' files."""
