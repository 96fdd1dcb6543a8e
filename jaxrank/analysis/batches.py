"""How a batch is cut up: into blocks that the host hands over, and chunks that ``vmap`` runs."""

import math
import reprlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import AxisType, Mesh, NamedSharding, PartitionSpec
from jaxtyping import Array, Bool, PyTree

from jaxrank.analysis.cores import free_cores, side_by_side
from jaxrank.analysis.program import Program, size_in_bytes

# The bytes of a chunk's largest array, and of a block. A CPU wants its chunk in the cache.
_CPU_BYTES = 2**21, 2**25
_ACCELERATOR_BYTES = 2**28, 2**30
_LARGE_BYTES = 2**17  # a member this large keeps a core busy alone, and vmap only adds copies
_SHARED_BYTES = 2**26  # of those arrays, over all the cores at work


class Plan(NamedTuple):
    """A function, and the way to run it over a batch. Hashable, so a static argument of ``jit``."""

    program: Program
    size: int  # members in a block
    chunk: int
    mesh: Mesh | None
    cores: int  # blocks that run at once

    @classmethod
    def of(
        cls, fn: Callable[[PyTree], PyTree], batch: PyTree, chunk: int | None, mesh: Mesh | None
    ) -> tuple[Self, list[Array]]:
        """Give the plan, and the arrays that ``fn`` closes over."""
        total = length(batch)
        if chunk is not None and chunk < 1:
            raise ValueError(f"batch_size must be at least 1; got {chunk}.")
        member = jax.eval_shape(lambda batch: jax.tree.map(lambda x: x[0], batch), batch)
        program, closure = Program.trace(fn, member)

        platform = jax.default_backend() if mesh is None else mesh.devices.flat[0].platform
        chunk_bytes, block_bytes = _CPU_BYTES if platform == "cpu" else _ACCELERATOR_BYTES
        if mesh is not None:
            mesh = Mesh(mesh.devices.ravel(), ("batch",), axis_types=(AxisType.Auto,))
        devices = 1 if mesh is None else mesh.size
        member_bytes = sum(map(size_in_bytes, jax.tree.leaves(member)))
        if platform == "cpu" and program.footprint > _LARGE_BYTES:
            chunk = chunk or 1
        chunk = chunk or 1 << max((chunk_bytes // program.footprint).bit_length() - 1, 0)
        cores = 1
        if mesh is None:
            fitting = _SHARED_BYTES // (chunk * program.footprint)
            cores = max(min(free_cores((closure, batch)), total // chunk, fitting), 1)
        blocks = cores * math.ceil(total * max(member_bytes, 1) / (block_bytes * devices))
        size = math.ceil(total / blocks)
        return cls(program, size, min(chunk, math.ceil(size / devices)), mesh, cores), closure

    def run(self, work: Any, closure: list[Array], batch: PyTree) -> Iterator[PyTree]:
        """Cut the batch into equal blocks, and give ``work(plan, closure, block, repeated)``.

        The last block is filled out at its start, with ``repeated`` members of the one before.
        """
        total = length(batch)

        def call(due: int) -> tuple[PyTree, ...]:
            start = min(due, total - self.size)
            return closure, jax.tree.map(lambda x: x[start : start + self.size], batch), due - start

        return side_by_side(work, (self,), map(call, range(0, total, self.size)), self.cores)

    def chunks(self, block: PyTree, repeated: Array | int = 0) -> tuple[PyTree, Bool[Array, "_ _"]]:
        """Fold a block into equally many chunks for each device. Also mark the members to count."""
        step = self.chunk * (1 if self.mesh is None else self.mesh.size)
        index = jnp.arange(math.ceil(self.size / step) * step).reshape(-1, self.chunk)
        members = jax.tree.map(lambda x: x[jnp.minimum(index, self.size - 1)], block)
        return members, (index >= repeated) & (index < self.size)

    def spread(
        self, work: Callable[[list[Array], PyTree], PyTree], closure: list[Array], chunks: PyTree
    ) -> PyTree:
        """Give each device its share of the chunks, and every device all the results."""
        if self.mesh is None:
            return work(closure, chunks)
        whole, split = PartitionSpec(), PartitionSpec("batch")
        on_each = jax.shard_map(
            work, mesh=self.mesh, in_specs=(whole, split), out_specs=split, check_vma=False
        )
        results = on_each(closure, chunks)
        return jax.lax.with_sharding_constraint(results, NamedSharding(self.mesh, whole))

    def apply(self, closure: list[Array], chunk: PyTree) -> PyTree:
        """Run the function on each member of a chunk."""
        return jax.vmap(lambda member: self.program(closure, member))(chunk)


def length(batch: PyTree) -> int:
    """Count the members of a batch."""
    lengths = {jnp.shape(leaf)[:1] for leaf in jax.tree.leaves(batch)}
    if len(lengths) != 1 or not all(lengths) or (0,) in lengths:
        shapes = reprlib.repr([np.shape(leaf) for leaf in jax.tree.leaves(batch)])
        raise ValueError(f"A batch is arrays that share a first axis, not empty; got {shapes}.")
    return lengths.pop()[0]
