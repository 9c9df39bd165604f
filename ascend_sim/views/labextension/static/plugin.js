// Highlights %%ascendc cells as C++, and shows a saved notebook's views as pictures.
// JupyterLab loads an extension as a container with `init` and `get`; writing that by hand spares us a build step.
(() => {
  const NAME = "ascend-sim-highlight";
  const CPP = "text/x-c++src";
  const WIDGET = "application/vnd.jupyter.widget-view+json";
  let shared;

  function follow(cell, notebook) {
    const choose = () => {
      if (/^\s*%%ascendc\b/.test(cell.sharedModel.getSource())) cell.mimeType = CPP;
      else if (cell.mimeType === CPP) cell.mimeType = notebook.codeMimetype;
    };
    cell.contentChanged.connect(choose);
    // The notebook sets every cell's language once its kernel is known. Editors hear of that after we do.
    cell.mimeTypeChanged.connect(() => queueMicrotask(choose));
    choose();
  }

  // A widget dies with its kernel, and JupyterLab would show "model not found" rather than the picture beside it.
  function showStills(model) {
    const dirty = model.dirty;
    for (const { outputs } of model.cells) {
      for (let index = 0; index < (outputs?.length ?? 0); index++) {
        if (!outputs.get(index).data[WIDGET]?.ascend_sim) continue;
        const output = outputs.get(index).toJSON();
        delete output.data[WIDGET];
        outputs.set(index, output);
      }
    }
    model.dirty = dirty;
  }

  function activate(_, tracker) {
    const followed = new WeakSet();
    async function watch(panel) {
      await panel.context.ready;
      showStills(panel.model);
      const scan = () => {
        for (const cell of panel.model?.cells ?? []) {
          if (cell.type === "code" && !followed.has(cell) && followed.add(cell)) follow(cell, panel.content);
        }
      };
      panel.model.cells.changed.connect(scan);
      scan();
    }
    tracker.forEach(watch);
    tracker.widgetAdded.connect((_, panel) => watch(panel));
  }

  (window._JUPYTERLAB ??= {})[NAME] = {
    init(scope) {
      shared = scope;
    },
    async get() {
      const [provided] = Object.values(shared["@jupyterlab/notebook"]);
      const { INotebookTracker } = (await provided.get())();
      const plugin = { id: `${NAME}:plugin`, autoStart: true, requires: [INotebookTracker], activate };
      return () => ({ __esModule: true, default: plugin });
    },
  };
})();
