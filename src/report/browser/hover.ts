const tip = document.querySelector<HTMLElement>('#tip')!;

const hide = (): void => void (tip.hidden = true);
addEventListener('scroll', hide, { passive: true });

/** Shows a tooltip with `describe`'s text for the point under the pointer. */
export function onHover(area: HTMLElement, describe: (left: number, top: number) => string | undefined): void {
  const show = ({ clientX, clientY }: PointerEvent): void => {
    const box = area.getBoundingClientRect();
    tip.textContent = describe(clientX - box.left, clientY - box.top) ?? '';
    tip.hidden = tip.textContent === '';
    const left = Math.min(clientX + 14, document.documentElement.clientWidth - tip.offsetWidth - 8);
    const above = clientY - tip.offsetHeight - 12;
    tip.style.translate = `${Math.max(left, 8)}px ${above < 8 ? clientY + 20 : above}px`;
  };
  area.addEventListener('pointermove', show);
  area.addEventListener('pointerdown', show);
  // A touch fires pointerleave on release, before the user can read the value.
  area.addEventListener('pointerleave', ({ pointerType }) => pointerType !== 'touch' && hide());
}
