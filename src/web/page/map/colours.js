// Colours that stay apart under the common kinds of colour blindness, on a dark and a light map.

// The palette of Okabe and Ito. Its yellow is too pale for a light map, and its blue for a dark one.
const SHARED = [
  [230, 159, 0],
  [86, 180, 233],
  [0, 158, 115],
  [204, 121, 167],
  [213, 94, 0],
];

/** @type {(hex: string) => Colour[]} */
const ramp = (hex) =>
  hex.split(" ").map((one) => [0, 2, 4].map((i) => parseInt(one.slice(i, i + 2), 16)));

// Ramps grow in contrast with the ground. The first samples viridis.
export const THEMES = {
  dark: {
    sea: "#0c121b",
    land: "#1d2531",
    border: "#3a4659",
    text: "#e6ebf2",
    quiet: "#a3afbf",
    panel: "#161c26",
    tiles: [95, 103, 118],
    none: [125, 133, 144],
    chosen: [255, 255, 255],
    related: [255, 84, 200],
    categories: [...SHARED, [240, 228, 66], [60, 125, 235]],
    lightness: 0.66,
    ramps: {
      heat: ramp("5446a0 365c8d 277f8e 1fa187 4ac16d a0da39 fde725"),
      blue: ramp("2a5f9e 3c96d7 cdecff"),
      orange: ramp("b85c0a e69f00 fff0b4"),
      pink: ramp("a23f7c f06eb4 ffd9ee"),
    },
  },
  light: {
    sea: "#d9e6f0",
    land: "#f8f7f3",
    border: "#b4bcc6",
    text: "#17202c",
    quiet: "#4d5866",
    panel: "#ffffff",
    tiles: [255, 255, 255],
    none: [140, 146, 154],
    chosen: [0, 0, 0],
    related: [214, 0, 140],
    categories: [...SHARED, [150, 130, 0], [0, 114, 178]],
    lightness: 0.42,
    ramps: {
      heat: ramp("b5de2b 4ac16d 1fa187 277f8e 365c8d 46327e 440154"),
      blue: ramp("8fc2e8 2a7fc4 08306b"),
      orange: ramp("f2b552 d9730d 6e2704"),
      pink: ramp("ee9cc6 cf2d86 61063c"),
    },
  },
};

/** @typedef {typeof THEMES.dark} Theme */

/** @param {Colour} colour */
export const css = (colour) => `rgb(${colour.slice(0, 3).join(" ")})`;

/**
 * @param {Colour[]} colours
 * @param {number} share  From 0 to 1.
 */
export function along(colours, share) {
  const place = share * (colours.length - 1);
  const low = Math.min(Math.floor(place), colours.length - 2);
  return colours[low].map((from, i) =>
    Math.round(from + (colours[low + 1][i] - from) * (place - low)),
  );
}

/**
 * A colour for each category. After the palette, hue, lightness and saturation move on by irrational
 * steps, so they never come round again.
 * @param {Theme} theme
 * @param {number} place
 */
export function categoryColour({ categories, lightness }, place) {
  if (place < categories.length) return categories[place];
  const hue = (place * 0.381966) % 1;
  const light = lightness + 0.24 * (((place * Math.SQRT2) % 1) - 0.5);
  const reach = (0.55 + 0.4 * ((place * Math.PI) % 1)) * Math.min(light, 1 - light);
  return [0, 8, 4].map((shift) => {
    const turn = (shift + hue * 12) % 12;
    return Math.round(255 * (light - reach * Math.max(-1, Math.min(turn - 3, 9 - turn, 1))));
  });
}
