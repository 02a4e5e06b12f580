/** Has the browser keep the whole site for use offline. A page that runs Python loads this once Python has started. */

// Browsers allow this only over HTTPS or on the same computer, and not in every frame. The site works without it.
navigator.serviceWorker
  ?.register("service-worker.js")
  .catch((error) => console.info("The playground cannot be kept for use offline here.", error));
