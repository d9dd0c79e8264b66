"""Private. What a game declares: fields, records, rules and settings."""
