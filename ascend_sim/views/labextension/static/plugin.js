// Highlights %%ascendc cells as C++, and shows a saved notebook's views as pictures.
// JupyterLab loads an extension as a container with `init` and `get`; writing that by hand spares us a build step.
(() => {
  const NAME = "ascend-sim-highlight";
  const CPP = "text/x-c++src";
  const WIDGET = "application/vnd.jupyter.widget-view+json";
  let shared;

  function follow(cell, notebook, languages) {
    const wanted = () => {
      if (/^\s*%%ascendc\b/.test(cell.sharedModel.getSource())) return CPP;
      return cell.mimeType === CPP ? notebook.codeMimetype : cell.mimeType;
    };
    // In JupyterLab 4.4 an editor keeps whichever language loads last, so let it have the present one first.
    const choose = async () => {
      const present = cell.mimeType;
      if (wanted() === present) return;
      await languages.getLanguage(present);
      await new Promise((resolve) => setTimeout(resolve));
      if (!cell.isDisposed && cell.mimeType === present) cell.mimeType = wanted();
    };
    cell.contentChanged.connect(choose);
    cell.mimeTypeChanged.connect(choose); // The notebook sets every cell's language once its kernel is known.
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

  function activate(_, tracker, languages) {
    const followed = new WeakSet();
    async function watch(panel) {
      await panel.context.ready;
      showStills(panel.model);
      const scan = () => {
        for (const cell of panel.model?.cells ?? []) {
          if (cell.type === "code" && !followed.has(cell) && followed.add(cell)) follow(cell, panel.content, languages);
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
      const load = async (name) => (await Object.values(shared[name])[0].get())();
      const { INotebookTracker } = await load("@jupyterlab/notebook");
      const { IEditorLanguageRegistry } = await load("@jupyterlab/codemirror");
      const requires = [INotebookTracker, IEditorLanguageRegistry];
      const plugin = { id: `${NAME}:plugin`, autoStart: true, requires, activate };
      return () => ({ __esModule: true, default: plugin });
    },
  };
})();
