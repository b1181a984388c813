"""Users' tables and dates, and files that are written whole or not at all."""
