"""The playground's server: sessions, their storage, REST, the stream and the page."""
