import { apply, assemble } from "unfray/context";
import * as Y from "yjs";

const doc = new Y.Doc();
doc.getText("title").insert(0, "Red");

/** The size of the screenshot that a prompt makes of a red canvas, and its middle pixel. */
async function screenshotOf(canvas) {
  Object.assign(canvas, { width: 2000, height: 1000 });
  Object.assign(canvas.getContext("2d"), { fillStyle: "red" }).fillRect(0, 0, 2000, 1000);
  const { screenshot } = assemble(doc, "", { screenshot: canvas, screenshotSize: 512 });
  const image = await createImageBitmap(await (await fetch(screenshot.url)).blob());
  const pixels = new OffscreenCanvas(image.width, image.height).getContext("2d");
  pixels.drawImage(image, 0, 0);
  return [image.width, image.height, ...pixels.getImageData(256, 128, 1, 1).data];
}

const canvases = [document.createElement("canvas"), new OffscreenCanvas(1, 1)];
const screenshots = await Promise.all(canvases.map(screenshotOf));
Y.applyUpdate(doc, apply(doc, "<model><title>Blue</title></model>").update);
window.result = { screenshots, title: doc.getText("title").toString() };
