// Runs one operation of hbip-filter on the current image, and opens the result. Esc cancels.
// It talks to hbip-imagej, whose source (runner.c) describes the files that they exchange.

var op, summary, help = "";
var headings = newArray(0), names = newArray(0), kinds = newArray(0);
var defaults = newArray(0), units = newArray(0), choices = newArray(0);
var NO_IMAGE = "(none)";

requires("1.53t");
describeOperation();
source = getImageID();
title = File.getNameWithoutExtension(replace(getTitle(), "/", "_"));
values = askForValues();

folder = makeFolder();
lifeline = File.open(folder + "lifeline.txt");
start(folder, source, values);
awaitEnd(folder);
showMessages(folder, title);
openResults(folder, title, values);
File.close(lifeline);

// The dialog
// ----------

function addRow(heading, name, kind, defaultText, unit, meaning, takes, choiceList) {
    headings = Array.concat(headings, heading);
    names = Array.concat(names, name);
    kinds = Array.concat(kinds, kind);
    defaults = Array.concat(defaults, defaultText);
    units = Array.concat(units, unit);
    choices = Array.concat(choices, choiceList);
    if (kind == "text")
        meaning += " Takes " + takes + ".";
    help += "<tr valign=top><td nowrap><b>" + name + "</b><td>" + replace(meaning, "<", "&lt;");
}

function isCheckbox(row) {
    return matches(kinds[row], "flag|output");
}

// A label's first word is its key in a recorded command, so that key is the option's name.
function addField(row) {
    items = split(choices[row], " ");
    if (kinds[row] == "image") {
        titles = getList("image.titles");
        items = Array.concat(NO_IMAGE, titles);
    }
    label = names[row];
    if (units[row] != "")
        label += " (" + units[row] + ")";
    if (isCheckbox(row))
        Dialog.addCheckbox(label, false);
    else if (items.length > 0)
        Dialog.addChoice(label, items, defaults[row]);
    else
        Dialog.addString(label, defaults[row], 8);
}

// The text of each row. That of a checkbox is "yes" or empty.
function askForValues() {
    Dialog.create("hbip " + op);
    Dialog.setInsets(0, 0, 0);
    Dialog.addMessage(summary);
    heading = "";
    for (row = 0; row < names.length; row++) {
        if (headings[row] != heading) {
            heading = headings[row];
            Dialog.setInsets(2, 0, 0);
            Dialog.addMessage(heading, 13, "blue");
            place = 0;
        }
        if (place % 3 != 0)
            Dialog.addToSameRow();
        place++;
        addField(row);
    }
    Dialog.addHelp("<html><table width=760>" + help + "</table>");
    Dialog.show();
    values = newArray(names.length);
    for (row = 0; row < names.length; row++)
        values[row] = readField(row);
    return values;
}

function readField(row) {
    if (isCheckbox(row)) {
        if (Dialog.getCheckbox())
            return "yes";
        return "";
    }
    if (kinds[row] == "text")
        return String.trim(Dialog.getString());
    choice = Dialog.getChoice();
    if (kinds[row] == "image" && choice == NO_IMAGE)
        return "";
    return choice;
}

// The run
// -------

// The program is looked for where the user last said, then on the PATH.
function makeFolder() {
    program = call("ij.Prefs.get", "hbip.program", "");
    if (!File.isFile(program))
        program = "hbip-imagej";
    answer = String.trim(exec(program, "--serve", getDirectory("temp")));
    if (startsWith(answer, "Cannot run")) {
        program = File.openDialog("Where is the program hbip-imagej?");
        if (File.getName(program) != "hbip-imagej")
            exit("hbip needs the program hbip-imagej, which is installed beside hbip-filter.");
        call("ij.Prefs.set", "hbip.program", program);
        answer = String.trim(exec(program, "--serve", getDirectory("temp")));
    }
    if (!File.exists(answer + "/lifeline.txt"))
        exit("hbip could not start. " + answer);
    return answer + "/";
}

// Saving the image itself would rename it, and mark its changes as saved.
function saveCopy(image, path) {
    wasHidden = is("Batch Mode");
    if (!wasHidden)
        setBatchMode(true);
    selectImage(image);
    original = getImageID();
    hadSelection = selectionType() >= 0;
    if (hadSelection)
        run("Select None");
    run("Duplicate...", "title=hbip-copy duplicate");
    // What hbip would not read, and would say so.
    Overlay.remove();
    setMetadata("Info", "");
    Property.setList("");
    saveAs("Tiff", path);
    close();
    selectImage(original);
    if (hadSelection)
        run("Restore Selection");
    if (!wasHidden)
        setBatchMode(false);
}

function requireOneImageCalled(title) {
    titles = getList("image.titles");
    count = 0;
    for (i = 0; i < titles.length; i++)
        if (startsWith(titles[i], title) && lengthOf(titles[i]) == lengthOf(title))
            count++;
    if (count > 1)
        exit("Several images are called \"" + title + "\". Rename the one that you mean.");
}

function start(folder, source, values) {
    lines = "--op=" + op + "\n--report=" + folder + "report.json\n";
    for (row = 0; row < names.length; row++) {
        value = values[row];
        if (value == "" || value == defaults[row])
            continue;
        if (kinds[row] == "image") {
            requireOneImageCalled(value);
            saveCopy(value, folder + names[row] + ".tif");
        }
        if (kinds[row] == "image" || kinds[row] == "output")
            value = folder + names[row] + ".tif";
        lines += "--" + names[row] + "=" + value + "\n";
    }
    saveCopy(source, folder + "image.tif");
    lines += folder + "image.tif\n" + folder + "result.tif\n";
    File.saveString(lines, folder + "arguments.draft");
    if (File.rename(folder + "arguments.draft", folder + "arguments") != "1")
        exit("hbip cannot write in " + folder);
}

// A bar reads "[###   ]  45% stage".
function awaitEnd(folder) {
    showStatus("hbip: starting (Esc cancels)");
    while (!File.exists(folder + "done") && !File.exists(folder + "failed")) {
        wait(50);
        if (!File.exists(folder + "progress"))
            continue;
        bar = File.openAsString(folder + "progress");
        percent = indexOf(bar, "%");
        if (percent < 0)
            continue;
        showProgress(parseInt(String.trim(substring(bar, percent - 3, percent))) / 101);
        showStatus("hbip: " + String.trim(substring(bar, percent + 1)) + " (Esc cancels)");
    }
    showProgress(1);
    showStatus("");
}

// The result
// ----------

// Notices go to the Log, and an error to a dialog.
function showMessages(folder, title) {
    lines = newArray(0);
    if (File.exists(folder + "messages"))
        lines = split(File.openAsString(folder + "messages"), "\n");
    error = "";
    for (i = 0; i < lines.length; i++) {
        line = replace(lines[i], "\\Q" + folder + "\\E", "");
        line = replace(line, " \\(see --help\\)$", "");
        if (startsWith(line, "hbip-filter: note: "))
            print("hbip, " + title + ": " + substring(line, lengthOf("hbip-filter: note: ")));
        else
            error += replace(line, "(.{60,90}) ", "$1\n") + "\n";
    }
    if (File.exists(folder + "failed"))
        exit("hbip " + op + " failed.\n \n" + error);
}

// The main result comes last, which leaves it as the current image.
function openResults(folder, title, values) {
    for (row = 0; row < names.length; row++) {
        if (kinds[row] == "output" && values[row] != "") {
            open(folder + names[row] + ".tif");
            rename(title + "-" + names[row]);
        }
    }
    open(folder + "result.tif");
    rename(title + "-" + op);
    setMetadata("Info", File.openAsString(folder + "report.json"));
}
