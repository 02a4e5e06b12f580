/** Moving by the arrow keys. */

/** @type {Record<string, [number, number] | undefined>} Steps to the right, and down. */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const FEW = 9; // buttons that Tab still visits one by one

/**
 * Lets the arrows move within a grid of buttons. Many buttons become one stop for Tab.
 * @param {HTMLElement[]} buttons Row after row. @param {number} across
 */
export function rove(buttons, across) {
  let stop = buttons[0];
  for (const [n, button] of buttons.entries()) {
    button.addEventListener("keydown", (event) => {
      const step = ARROWS[event.key];
      if (!step) return;
      event.preventDefault();
      buttons[n + step[0] + across * step[1]]?.focus();
    });
    if (buttons.length <= FEW) continue;
    button.tabIndex = n ? -1 : 0;
    button.addEventListener("focus", () => {
      stop.tabIndex = -1;
      stop = button;
      stop.tabIndex = 0;
    });
  }
}

/** Where an arrow takes a pixel on a plot; with Shift, only a little way. @param {number[]} pixel @param {KeyboardEvent} event */
export function moved([x, y], { key, shiftKey }) {
  const [right, down] = ARROWS[key] ?? [0, 0];
  const stride = shiftKey ? 2 : 10;
  return [x + stride * right, y + stride * down];
}
