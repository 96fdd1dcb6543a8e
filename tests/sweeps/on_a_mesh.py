"""One process of a mesh: compare its results with those of a single device."""

import sys

import jax
import numpy as np


def main(address=None, process="0"):
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_num_cpu_devices", 2 if address else 3)
    if address:
        jax.distributed.initialize(
            address,
            num_processes=2,
            process_id=int(process),
            coordinator_bind_address=address,
            cluster_detection_method="deactivate",
        )
    import jaxrank

    rng = np.random.default_rng(0)
    matrix, schemes = rng.random((6, 3)), rng.dirichlet(np.ones(3), 50)
    schemes[7] = np.nan
    mesh = jax.make_mesh((jax.device_count(),), ("devices",))

    def fn(weights):
        return jaxrank.pwr(jaxrank.tournament_table(matrix, weights))

    alone = np.asarray(jaxrank.sweep(fn, schemes).scores)
    np.testing.assert_allclose(jaxrank.sweep(fn, schemes, batch_size=4, mesh=mesh).scores, alone)
    tally = jaxrank.smaa(fn, schemes, batch_size=4, mesh=mesh)
    np.testing.assert_allclose(tally.shares, jaxrank.smaa(lambda scores: scores, alone).shares)
    print(f"{mesh.size} devices, {int(tally.failed)} failed")


if __name__ == "__main__":
    main(*sys.argv[1:])
