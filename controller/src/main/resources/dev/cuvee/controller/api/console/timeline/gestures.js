// Turns the pointer, the wheel and the keys into moves of a timeline.

const DRAG_PIXELS = 4;

/** Distances are shares of the picture's width. */
export function listen(canvas, { pan, zoom, fit, hover, click }) {
  const keys = {
    ArrowLeft: () => pan(-0.15), ArrowRight: () => pan(0.15),
    "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2), 0: fit,
  };
  let drag = null;

  canvas.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
  };

  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    drag = { x: event.offsetX, moved: false };
    canvas.setPointerCapture(event.pointerId);
  };

  canvas.onpointermove = (event) => {
    if (!drag) return hover(event);
    drag.moved ||= Math.abs(event.offsetX - drag.x) > DRAG_PIXELS;
    if (!drag.moved) return;
    pan((drag.x - event.offsetX) / canvas.clientWidth);
    drag.x = event.offsetX;
  };

  canvas.onpointerup = (event) => {
    if (drag && !drag.moved) click(event);
    drag = null;
  };

  canvas.onpointercancel = () => (drag = null);
  canvas.onpointerleave = () => hover(null);

  // Until the picture has been clicked, the wheel scrolls the page past it.
  canvas.addEventListener("wheel", (event) => {
    const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (!sideways && !event.ctrlKey && !event.metaKey && document.activeElement !== canvas) return;
    event.preventDefault();
    if (sideways) pan(event.deltaX / canvas.clientWidth);
    else zoom(Math.exp(Math.max(-60, Math.min(60, event.deltaY)) / 200), event.offsetX / canvas.clientWidth);
  }, { passive: false });
}
