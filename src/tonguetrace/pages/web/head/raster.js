// Smoothly shaded triangles with a depth buffer. WebGL would do the same, but remote desktops and
// locked-down laboratory machines often lack it.

const SHADES = 256;
const AMBIENT = 0.58; // the brightness of what faces away from the light
const GLOSS = { strength: 0.3, sharpness: 40 };

/** Red, green, blue and opacity for each shade. What is translucent thickens toward its rim. */
export function shadesOf(colour, opacity) {
  const shades = new Float32Array(4 * SHADES);
  for (let shade = 0; shade < SHADES; shade++) {
    const light = shade / (SHADES - 1);
    const gloss = GLOSS.strength * light ** GLOSS.sharpness;
    const lit = rgbOf(colour).map((value) => value * (AMBIENT + (1.05 - AMBIENT) * light));
    const thickness = Math.min(1, opacity * (1 + (1 - light)));
    shades.set([...lit.map((value) => value + gloss * (255 - value)), thickness], 4 * shade);
  }
  return shades;
}

const rgbOf = (hex) => [1, 3, 5].map((start) => Number.parseInt(hex.slice(start, start + 2), 16));

export class Raster {
  constructor(width, height) {
    this.image = new ImageData(width, height);
    this.depths = new Float32Array(width * height);
  }

  clear(colour) {
    const [pixel] = new Uint32Array(Uint8Array.of(...rgbOf(colour), 255).buffer);
    new Uint32Array(this.image.data.buffer).fill(pixel);
    this.depths.fill(Infinity);
  }

  /**
   * `points` are x, y and depth in pixels, and `lights` are each point's, from −1 to 1. A closed
   * mesh hides what is behind it. An open sheet is lit on both sides, and must be drawn later.
   */
  mesh({ points, lights, triangles, shades, isClosed }) {
    const { width, height, data: pixels } = this.image;
    const { depths } = this;
    // This loop runs for every pixel of every frame, so it allocates nothing.
    for (let corner = 0; corner < triangles.length; corner += 3) {
      const a = triangles[corner];
      const b = triangles[corner + 1];
      const c = triangles[corner + 2];
      const ax = points[3 * a];
      const ay = points[3 * a + 1];
      const abx = points[3 * b] - ax;
      const aby = points[3 * b + 1] - ay;
      const acx = points[3 * c] - ax;
      const acy = points[3 * c + 1] - ay;
      const area = abx * acy - aby * acx; // negative if it faces us, since y runs down
      if (isClosed && area >= 0) continue;
      const side = area < 0 ? 1 : -1;
      const left = Math.max(0, Math.ceil(ax + Math.min(0, abx, acx)));
      const right = Math.min(width - 1, ax + Math.max(0, abx, acx));
      const top = Math.max(0, Math.ceil(ay + Math.min(0, aby, acy)));
      const bottom = Math.min(height - 1, ay + Math.max(0, aby, acy));
      for (let y = top; y <= bottom; y++) {
        for (let x = left; x <= right; x++) {
          const ofB = ((x - ax) * acy - (y - ay) * acx) / area;
          const ofC = ((y - ay) * abx - (x - ax) * aby) / area;
          const ofA = 1 - ofB - ofC;
          if (!(ofA >= 0 && ofB >= 0 && ofC >= 0)) continue;
          const pixel = y * width + x;
          const depth = ofA * points[3 * a + 2] + ofB * points[3 * b + 2] + ofC * points[3 * c + 2];
          if (depth > depths[pixel]) continue;
          if (isClosed) depths[pixel] = depth;
          const light = side * (ofA * lights[a] + ofB * lights[b] + ofC * lights[c]);
          const shade = 4 * ((Math.max(0, light) * (SHADES - 1)) | 0);
          for (let part = 0; part < 3; part++) {
            const behind = pixels[4 * pixel + part];
            pixels[4 * pixel + part] = behind + shades[shade + 3] * (shades[shade + part] - behind);
          }
        }
      }
    }
  }
}
