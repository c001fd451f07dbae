import { select } from 'd3-selection';
import { element, tell } from './host';

/** Finds a function anywhere in the file, shown or not. */
export class SearchBox {
  private readonly input = element('search', HTMLInputElement);
  private readonly list = element('matches', HTMLUListElement);
  private names: string[] = [];
  private total = 0;
  private selected = 0;
  /** The query that `names` answers. */
  private answered?: string;
  /** Enter came before the answer. */
  private pickWhenAnswered = false;

  constructor(
    onInput: (query: string) => void,
    private readonly onLeave: () => void,
  ) {
    this.input.addEventListener('input', () => {
      const query = this.input.value;
      this.pickWhenAnswered = false;
      onInput(query);
      if (query) tell({ type: 'search', query });
      else this.setOpen(false);
    });
    this.input.addEventListener('blur', () => this.setOpen(false));
    this.input.addEventListener('keydown', (event) => this.onKey(event));
  }

  focus(): void {
    this.input.focus();
    this.input.select();
  }

  showMatches(query: string, names: string[], total: number): void {
    if (query !== this.input.value) return;
    this.names = names;
    this.total = total;
    this.answered = query;
    this.selected = 0;
    if (this.pickWhenAnswered && names.length > 0) this.pick(0);
    else this.render();
  }

  private onKey(event: KeyboardEvent): void {
    const count = Math.max(1, this.names.length);
    if (event.key === 'Escape') this.leave();
    else if (event.key === 'Enter') {
      if (this.answered === this.input.value) this.pick(this.selected);
      else this.pickWhenAnswered = true;
    } else if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
      this.selected = (this.selected + (event.key === 'ArrowUp' ? count - 1 : 1)) % count;
      this.render();
    } else return;
    event.preventDefault();
  }

  private pick(index: number): void {
    if (index >= this.names.length) return;
    tell({ type: 'pick', index });
    this.leave();
  }

  private leave(): void {
    this.input.value = '';
    this.answered = undefined;
    this.input.dispatchEvent(new Event('input'));
    this.onLeave();
  }

  private setOpen(open: boolean): void {
    this.list.hidden = !open;
    this.input.ariaExpanded = String(open);
  }

  private render(): void {
    const list = select(this.list).text('');
    this.names.forEach((name, index) => {
      list
        .append('li')
        .attr('id', `match-${index}`)
        .attr('role', 'option')
        .attr('aria-selected', index === this.selected)
        .attr('title', name)
        .text(name)
        // A click would come after the box has lost the focus and closed the list.
        .on('mousedown', (event: Event) => {
          event.preventDefault();
          this.pick(index);
        });
    });
    const rest = this.total - this.names.length;
    if (rest > 0 || this.total === 0)
      list
        .append('li')
        .attr('class', 'note')
        .text(rest > 0 ? `and ${rest} more` : 'No match');
    this.input.setAttribute('aria-activedescendant', `match-${this.selected}`);
    this.setOpen(true);
  }
}
