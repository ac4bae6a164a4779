import dask.array as da
import hbip

counts = da.random.default_rng(0).poisson(20, (4, 64, 64), chunks=(1, 64, 64))
counts.to_zarr("series.zarr")

series = da.from_zarr("series.zarr")
restored = hbip.denoise(series, axes="TYX", memory="1G", threads=1)  # Plans.
restored.to_zarr("restored.zarr")  # Solves, on the current Dask cluster if there is one.
