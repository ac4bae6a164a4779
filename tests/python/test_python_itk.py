"""ITK images, in a process that has ITK loaded."""

import hbip
import itk
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal


def test_geometry_is_used_and_kept(scene, quick):
    pixels = scene(5, 20, 24)
    image = itk.image_from_array(pixels)
    image.SetRegions(itk.ImageRegion[3]([1, 2, 3], [24, 20, 5]))
    image.SetSpacing([2e-4, 2e-4, 5e-4])
    image.SetOrigin([1, 2, 3])
    image.SetDirection(itk.matrix_from_array(np.eye(3)[[1, 2, 0]]))
    optics = {"na": 0.8, "wavelength": 520, "modality": "confocal", **quick}
    result = hbip.deconvolve(image, **optics)
    expected = hbip.deconvolve(pixels, pixel_size=0.2, z_step=0.5, **optics)
    assert_allclose(itk.array_from_image(result), expected, rtol=1e-5)
    for getter in "GetSpacing", "GetOrigin", "GetDirection", "GetLargestPossibleRegion":
        assert getattr(result, getter)() == getattr(image, getter)()


def test_components_are_channels(scene, psf, quick):
    pixels = np.moveaxis(scene(2, 20, 24), 0, -1).astype(np.float32).copy()
    image = itk.image_from_array(pixels, is_vector=True)
    result = hbip.deconvolve(image, itk.image_from_array(psf), **quick)
    expected = hbip.deconvolve(pixels, psf, axes="YXC", **quick)
    assert_array_equal(itk.array_from_image(result), expected)


def test_a_slice_is_centred_on_the_origin():
    profile = np.sqrt(np.maximum(64 - (np.arange(32) - 15.5) ** 2, 0)) / 10
    sinogram = itk.image_from_array(np.tile(profile, (18, 1)))
    result = hbip.reconstruct(sinogram, np.arange(18) * 10, center=15.5, size=21, method="fbp")
    assert_allclose(result.TransformIndexToPhysicalPoint([10, 10]), 0, atol=1e-9)
