"""What the DAGs of one team share."""
