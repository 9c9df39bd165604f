// Highlights %%ascendc cells as C++. JupyterLab loads an extension as a module container with `init` and `get`;
// writing that by hand spares us a build step.
(() => {
  const NAME = "ascend-sim-highlight";
  const CPP = "text/x-c++src";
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

  function activate(_, tracker) {
    const followed = new WeakSet();
    async function watch(panel) {
      await panel.context.ready;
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
