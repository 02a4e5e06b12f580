"""The WebSocket: frames and events out, commands in."""
