"""Sessions: live runs that REST and the stream share."""
