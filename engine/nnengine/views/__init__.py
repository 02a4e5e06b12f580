"""Pictures and statistics of a run, as plain numbers. Nothing here changes one."""
