import ij.IJ;
import ij.ImagePlus;
import ij.measure.Calibration;
import ij.process.LUT;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Opens a TIFF in ImageJ, prints its calibration as JSON, and saves its pixels in TCZYX order. */
public class Inspect {
    static List<List<Double>> displayRanges(ImagePlus image) {
        if (!image.isComposite())
            return List.of(List.of(image.getDisplayRangeMin(), image.getDisplayRangeMax()));
        List<List<Double>> ranges = new ArrayList<>();
        for (LUT table : image.getLuts())
            ranges.add(List.of(table.min, table.max));
        return ranges;
    }

    public static void main(String[] paths) throws Exception {
        ImagePlus image = IJ.openImage(paths[0]);
        Calibration c = image.getCalibration();
        System.out.printf(Locale.ROOT,
            "{\"size\": [%d, %d, %d, %d, %d], \"voxel\": [%s, %s, %s], \"unit\": \"%s\","
                + " \"interval\": %s, \"ranges\": %s, \"lastLabel\": %s}%n",
            image.getNFrames(), image.getNChannels(), image.getNSlices(), image.getHeight(),
            image.getWidth(), c.pixelWidth, c.pixelHeight, c.pixelDepth, c.getUnit(),
            c.frameInterval, displayRanges(image),
            image.getStack().getSliceLabel(image.getStackSize())
                .codePoints().boxed().collect(Collectors.toList()));
        try (DataOutputStream out = new DataOutputStream(new FileOutputStream(paths[1]))) {
            for (int t = 1; t <= image.getNFrames(); t++)
                for (int channel = 1; channel <= image.getNChannels(); channel++)
                    for (int z = 1; z <= image.getNSlices(); z++) {
                        int plane = image.getStackIndex(channel, z, t);
                        for (float value : (float[]) image.getStack().getProcessor(plane)
                                 .convertToFloat().getPixels())
                            out.writeFloat(value);
                    }
        }
    }
}
