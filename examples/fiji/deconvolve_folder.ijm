// Deconvolves every TIFF in a folder, and saves the results in another.
input = getDirectory("Input");
output = getDirectory("Output");
if (output == input)
    exit("The results would replace the originals. Choose another folder for them.");
files = getFileList(input);
for (i = 0; i < files.length; i++) {
    if (!endsWith(files[i], ".tif"))
        continue;
    open(input + files[i]);
    original = getImageID();
    run("hbip deconv", "na=1.4 wavelength=520");
    if (getImageID() == original)
        exit("No result for " + files[i]);
    saveAs("Tiff", output + files[i]);
    close();
    close();
}
