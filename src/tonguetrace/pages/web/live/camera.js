// The camera. Its caption says what is true of it now.

import { byId } from "../dom.js";
import { askFor, say } from "./server.js";

const PATIENCE = 1000; // milliseconds for which the server's word on a picture holds
const CAPTIONS = {
  followed: "following your lips",
  unseen: "no face seen",
  late: "pictures come too late to be used",
  waiting: "no pictures are being measured",
  idle: "not in use until the microphone is on",
};

export class Camera {
  #stream = null;
  #turnedOff = 0; // counts, so that a stream which arrives after it was turned off is stopped
  #timer = 0;

  constructor(microphone) {
    this.microphone = microphone;
    microphone.on("face", (state) => this.#caption(state));
    microphone.on("start", () => this.#caption("waiting"));
    microphone.on("stop", () => this.#caption("idle"));
    microphone.on(
      "camera-error",
      (error) => this.#stream && this.stop(`The camera cannot be used: ${error}.`),
    );
  }

  async toggle() {
    say();
    if (this.#stream) return this.stop();
    const turnedOff = this.#turnedOff;
    this.#stream = await askFor("camera", { video: { width: 640, height: 480, frameRate: 25 } });
    if (!this.#stream || turnedOff !== this.#turnedOff) return this.stop();
    const [track] = this.#stream.getTracks();
    track.onended = () => this.stop("The camera was disconnected, or its permission withdrawn.");
    this.#show();
    this.#caption(this.microphone.isOn ? "waiting" : "idle");
    this.#sendPictures(this.#stream);
  }

  stop(reason) {
    for (const track of this.#stream?.getTracks() ?? []) track.stop();
    this.#stream = null;
    this.#turnedOff++;
    this.#show();
    if (reason) say(reason);
  }

  #show() {
    byId("video").srcObject = this.#stream;
    byId("video-figure").hidden = !this.#stream;
    byId("solid-figure").classList.toggle("tall", !this.#stream);
    byId("camera").setAttribute("aria-pressed", Boolean(this.#stream));
  }

  #caption(state) {
    byId("face").textContent = CAPTIONS[state];
    clearTimeout(this.#timer);
    if (state !== "idle")
      this.#timer = setTimeout(() => (byId("face").textContent = CAPTIONS.waiting), PATIENCE);
  }

  #sendPictures(stream) {
    const [video, canvas] = [byId("video"), new OffscreenCanvas(1, 1)];
    const context = canvas.getContext("2d", { willReadFrequently: true });
    const send = async (now, { captureTime = now }) => {
      if (stream !== this.#stream) return;
      if (this.microphone.isOn && video.videoWidth) {
        const time = this.microphone.seconds - (performance.now() - captureTime) / 1000;
        [canvas.width, canvas.height] = [video.videoWidth, video.videoHeight];
        context.drawImage(video, 0, 0);
        const picture = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.8 });
        this.microphone.sendPicture(time, await picture.arrayBuffer());
      }
      video.requestVideoFrameCallback(send);
    };
    video.requestVideoFrameCallback(send);
  }
}
