import hbip
import tifffile

stack = tifffile.imread("data/cells.tif")[:, :48, :48]
result = hbip.deconvolve(stack, axes="ZYX", progress=True, full_output=True)
print("lambda was", result.report["lambda"])
tifffile.imwrite("restored.tif", result.array)
