"""Hold a torch module in a Thinc model."""

import os
import threading
from typing import Any, Self, cast

import srsly
import torch
from safetensors.torch import load, save
from thinc.api import Model, PyTorchShim, get_torch_default_device

# A module trains or predicts as a whole, and torch uses every core as it is.
ONE_AT_A_TIME = threading.Lock()
if hasattr(os, "register_at_fork"):
    # A forked child hangs if it waits for the threads of its parent.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class ModuleShim(PyTorchShim):
    """Saves a module with its shape, so that it loads into an empty model.

    Frozen weights are not saved: the module gets them as it did when it was first built.
    """

    def __init__(self, module_class: type[torch.nn.Module]) -> None:
        super().__init__(None)
        self.module_class = module_class

    def build(self, **shape: Any) -> None:
        self.cfg = shape
        self._model = self.module_class(**shape).to(get_torch_default_device())

    def to_bytes(self) -> bytes:
        learnt = {name: value.detach().cpu().clone() for name, value in self._learnt().items()}
        return srsly.msgpack_dumps({"shape": self.cfg, "weights": save(learnt)})

    def from_bytes(self, bytes_data: bytes) -> Self:
        saved = srsly.msgpack_loads(bytes_data)
        if saved["shape"]:
            self.build(**saved["shape"])
            weights = load(saved["weights"])
            if weights.keys() != self._learnt().keys():
                raise ValueError(f"The saved weights do not fit {self.module_class.__name__}.")
            self._model.load_state_dict(weights, strict=False)
        return self

    def _learnt(self) -> dict[str, torch.Tensor]:
        weights = self._model.named_parameters() if self.cfg else ()
        return {name: weight for name, weight in weights if weight.requires_grad}


def shim_of(model: Model) -> ModuleShim:
    return cast(ModuleShim, model.shims[0])


def module_of(model: Model) -> Any:
    if (module := shim_of(model)._model) is None:
        raise ValueError("The component is not trained. Did you call nlp.initialize()?")
    return module
