/** A button that leads to the lines out of view. The last one in view can look like the end, and many systems hide their scroll bars. */
const SLACK = 4; // px

/** Returns the function to call when the lines have changed. @param {HTMLElement} list @param {HTMLElement} button */
export function moreBelow(list, button) {
  function firstUnseen() {
    const end = list.getBoundingClientRect().bottom + SLACK;
    return [...list.children].find((line) => line.getBoundingClientRect().bottom > end);
  }
  const offer = () => void (button.hidden = !firstUnseen());
  button.onclick = () => firstUnseen()?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  button.textContent = "More below ↓";
  list.onscroll = offer;
  new ResizeObserver(offer).observe(list);
  return offer;
}
