// Plays a board (board.py). It runs in the browser so that rewinding needs no round trip, and it
// redraws charts in place so that they never flicker. The dashboard and saved replays share it.

const SNAPSHOTS_A_SECOND = 2.5;
const SPEEDS = { "¼ ×": 0.25, "½ ×": 0.5, "1 ×": 1, "2 ×": 2, "4 ×": 4 };

function drawFigure(element, { data, layout }) {
  const size = 0.92 * parseFloat(getComputedStyle(element).fontSize);
  const fitted = { ...structuredClone(layout), height: undefined, font: { size }, autosize: true };
  for (const axis of ["xaxis", "yaxis"]) {
    fitted[axis] = { ...fitted[axis], fixedrange: true, title: { ...fitted[axis]?.title, font: { size } } };
  }
  if (layout.margin?.r) fitted.margin.r *= size / layout.template.layout.font.size;
  return Plotly.react(element, data, fitted, { displayModeBar: false, responsive: true });
}

function traceAt(trace, frame) {
  if (trace.type === "heatmap") return { ...trace, z: frame.z };
  const count = trace.customdata.filter((step) => step <= frame.step).length;
  return { ...trace, x: trace.x.slice(0, count), y: trace.y.slice(0, count) };
}

class Player {
  // `train(count)` asks for training up to that many snapshots (null: all); `reset()` ends it.
  constructor(root) {
    root.innerHTML = `<div class="player">
      <div class="transport">
        <button class="play" title="Space"></button><button class="step" title="→ steps on, ← steps back">Step</button>
        <button class="reset">Reset</button>
        <input class="rewind" type="range" min="0" aria-label="Rewind"><output class="clock"></output>
        <select class="speed" aria-label="Speed" title="Speed">
          ${Object.entries(SPEEDS).map(([name, speed]) => `<option value="${speed}">${name}`).join("")}
        </select>
      </div>
      <div class="facts"><span class="source"></span><span class="data"></span>
        <span class="method"></span><span class="status"></span><button class="other"></button></div>
      <div class="problem" role="alert"></div><div class="story"></div><div class="panels"></div>
      <div class="waiting"><p></p><progress max="1"></progress><p class="preface note"></p></div><div class="notes"></div></div>`;
    this.root = root.firstChild;
    this.part(".play").onclick = () => (this.playing ? this.pause() : this.play());
    this.part(".step").onclick = () => this.step();
    this.part(".reset").onclick = () => this.restart();
    this.part(".rewind").oninput = ({ target }) => this.pause(Math.max(0, Math.min(+target.value, this.last)));
    this.part(".speed").onchange = ({ target }) => this.set({ speed: +target.value });
    this.part(".other").onclick = () => (this.wouldTrain ? this.set({ playing: true, cursor: 0 }) : this.train(null));
    this.speed = 1;
    window.onkeydown = (event) => this.press(event);
  }

  // Page Up and Page Down are what a presenter's clicker sends.
  press(event) {
    const { key, target, altKey, ctrlKey, metaKey } = event;
    const elsewhere = target.closest("input, select, textarea, [role=dialog], [role=radiogroup]");
    if (!this.root.isConnected || elsewhere || altKey || ctrlKey || metaKey) return;
    if (key === " " && !target.closest("button, a")) this.part(".play").click();
    else if (key === "ArrowRight" || key === "PageDown") this.wouldTrain || this.step();
    else if (key === "ArrowLeft" || key === "PageUp") this.pause(Math.max(this.index - 1, 0));
    else return;
    event.preventDefault();
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  get last() {
    return this.board.frames.length - 1;
  }

  // The cursor may run ahead of a live run; the frame is shown when it arrives.
  get index() {
    return Math.min(this.cursor, this.last);
  }

  // Whether Play would start training, since nothing is left to play back.
  get wouldTrain() {
    return this.board.trainable && this.cursor >= this.last;
  }

  show(board) {
    const isNew = board.id !== this.board?.id;
    this.board = board;
    if (!isNew) return this.set({});
    const { growing, autoplay, frames } = board;
    const fresh = { cursor: growing ? 0 : Math.max(frames.length - 1, 0), playing: !!autoplay };
    const kept = this.train && JSON.parse(sessionStorage.getItem(`cst2:${board.id}`));
    this.part(".panels").querySelectorAll(".js-plotly-plot").forEach((chart) => Plotly.purge(chart));
    this.part(".panels").replaceChildren();
    this.set(kept ? { ...kept, playing: growing ? fresh.playing : kept.playing } : fresh);
  }

  play() {
    if (this.wouldTrain) return this.train(null);
    if (this.board.growing) this.train(null);
    const again = !this.board.growing && this.cursor >= this.last;
    this.set({ playing: true, cursor: again ? 0 : this.cursor });
  }

  pause(cursor = Math.max(this.index, 0)) {
    if (this.board.growing && this.playing) this.train(0);
    this.set({ playing: false, cursor });
  }

  step() {
    if (this.wouldTrain) return this.train(1);
    const cursor = this.last < 0 ? 0 : this.cursor + 1;
    if (this.board.growing) this.train(cursor + 1);
    this.set({ playing: false, cursor });
  }

  restart() {
    if (this.board.resettable) this.reset();
    else this.set({ playing: false, cursor: 0 });
  }

  set(changes) {
    Object.assign(this, changes);
    if (!this.board.growing && this.cursor >= this.last) {
      Object.assign(this, { playing: false, cursor: Math.max(this.last, 0) });
    }
    const { cursor, playing, speed } = this;
    if (this.train) sessionStorage.setItem(`cst2:${this.board.id}`, JSON.stringify({ cursor, playing, speed }));
    if (!playing || "speed" in changes) this.timer = clearTimeout(this.timer);
    if (playing && cursor < this.last) {
      this.timer ??= setTimeout(() => this.tick(), 1000 / (SNAPSHOTS_A_SECOND * speed));
    }
    this.draw();
  }

  tick() {
    this.timer = undefined;
    if (this.root.isConnected) this.set({ cursor: this.cursor + 1 });
  }

  draw() {
    const { board } = this;
    const frame = board.frames[this.index];
    const write = (selector, text) => {
      if (this.part(selector).textContent !== text) this.part(selector).textContent = text;
    };
    write(".play", this.playing ? "Pause" : "Play");
    this.part(".play").classList.toggle("playing", this.playing);
    this.part(".rewind").max = Math.max(board.growing ? board.lastDue : 0, this.last, 1);
    this.part(".rewind").value = Math.max(this.index, 0);
    this.part(".speed").value = this.speed;
    write(".clock", `t = ${(frame?.step ?? 0).toLocaleString("en")}`);
    for (const fact of ["source", "data", "method"]) write(`.${fact}`, board[fact] ?? "");
    const offer = this.wouldTrain ? "Play trains it here, live." : "";
    write(".status", frame && !board.problem ? board.status || offer : "");
    write(".other", frame && board.trainable ? (this.wouldTrain ? "Replay it instead" : "Train it live") : "");
    write(".story", frame?.story ?? "");
    write(".problem", frame && board.problem ? board.status : "");
    write(".waiting p", frame ? "" : board.status);
    write(".preface", board.preface ?? "");
    write(".notes", board.notes ?? "");
    this.part(".waiting progress").hidden = !board.running;
    if (board.progress) this.part(".waiting progress").value = board.progress;
    else this.part(".waiting progress").removeAttribute("value");
    this.root.classList.toggle("empty", !frame);
    if (frame) for (const [name, panel] of Object.entries(frame.panels)) this.drawPanel(name, panel, frame);
  }

  drawPanel(name, { heading, html }, frame) {
    const panels = this.part(".panels");
    if (!panels.children.length) {
      // All at once, so that each chart is drawn at its final size.
      const section = (each) => `<section class="${each}-panel"><header></header><div></div></section>`;
      panels.innerHTML = Object.keys(frame.panels).map(section).join("");
    }
    const section = panels.querySelector(`.${name}-panel`);
    const shown = `${frame.step} of ${this.last}`;
    if (!section || section.dataset.shown === shown) return;
    section.dataset.shown = shown;
    section.firstChild.innerHTML = heading ?? "";
    const figure = this.board.figures[name];
    if (figure) drawFigure(section.lastChild, { ...figure, data: figure.data.map((trace) => traceAt(trace, frame)) });
    else section.lastChild.innerHTML = html;
  }
}
