"""Run a batch's cases on many machines, through a DBOS queue in Postgres."""
