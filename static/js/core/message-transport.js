/** The client's transport to an application that is reached by messages. nnplayground.message_server is the other end. */
/** @import { Stream } from "./client.js" */

export class MessageTransport {
  /** @type {Map<number, {message: any, resolve: (response: Response) => void, reject: (error: Error) => void}>} */
  requests = new Map();
  /** @type {Map<number, Stream>} */
  streams = new Map();
  #count = 0;

  /** @param {(message: any) => void} post */
  constructor(post) {
    this.post = post;
  }

  /** @param {string} address @param {RequestInit} options @returns {Promise<Response>} */
  async fetch(address, options) {
    const request = new Request(address, options); // it encodes a form, and names the boundary
    const body = new Uint8Array(await request.arrayBuffer());
    const [id, headers] = [++this.#count, [...request.headers]];
    const message = { type: "request", id, method: request.method, address, headers, body };
    this.post(message);
    return new Promise((resolve, reject) => this.requests.set(id, { message, resolve, reject }));
  }

  /** @param {string} address @param {(open: () => void) => void} when Calls `open` when the stream may open. */
  connect(address, when = (open) => open()) {
    const id = ++this.#count;
    /** @type {Stream} */
    const stream = {
      readyState: WebSocket.CONNECTING,
      send: (text) => this.post({ type: "send", id, text }),
      close: () => {
        this.streams.delete(id);
        this.post({ type: "close", id });
      },
      onopen: null,
      onmessage: null,
      onclose: null,
    };
    this.streams.set(id, stream);
    when(() => this.streams.has(id) && this.post({ type: "connect", id, address }));
    return stream;
  }

  /** Says whether the message was about a request or a stream. Its bytes are a Uint8Array. @param {any} message */
  receive(message) {
    const { type, id, data } = message;
    const stream = this.streams.get(id);
    if (type === "message") stream?.onmessage?.({ data: typeof data === "string" ? data : data.buffer });
    else if (type === "response") {
      const { body, status, headers } = message;
      this.requests.get(id)?.resolve(new Response(body.length ? body : null, { status, headers }));
      this.requests.delete(id);
    } else if (type === "accepted") {
      if (stream) stream.readyState = WebSocket.OPEN;
      stream?.onopen?.({});
    } else if (type === "closed") this.closed(id, message.code);
    else return false;
    return true;
  }

  /** @param {number} id @param {number} code */
  closed(id, code) {
    const stream = this.streams.get(id);
    if (!stream) return;
    this.streams.delete(id);
    stream.readyState = WebSocket.CLOSED;
    stream.onclose?.({ code });
  }
}
