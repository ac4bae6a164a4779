import ij.IJ;
import ij.ImageJ;
import ij.ImagePlus;
import ij.Macro;
import ij.WindowManager;
import ij.gui.GenericDialog;
import ij.gui.MessageDialog;
import ij.gui.MultiLineLabel;
import java.awt.*;
import java.awt.event.KeyEvent;
import java.io.File;
import java.nio.file.*;
import java.util.Arrays;
import java.util.concurrent.Callable;
import javax.imageio.ImageIO;
import javax.swing.JLabel;

/** Uses ImageJ as a person would, and leaves what it saw as files in the working folder. */
public class Session
{
    static final String TITLE = "é $(a) `b` \"c\" [d]; --e";

    static void await(Callable<Boolean> condition) throws Exception
    {
        for (int tries = 0; !condition.call(); tries++) {
            if (tries == 6000)
                throw new AssertionError("Waited in vain. The Log says: " + IJ.getLog());
            Thread.sleep(10);
        }
    }

    static <T> T shown(Class<T> type)
    {
        return Arrays.stream(Window.getWindows())
            .filter(w -> type.isInstance(w) && w.isShowing())
            .map(type::cast)
            .findFirst()
            .orElse(null);
    }

    static String words(Component part) throws Exception
    {
        if (part instanceof MultiLineLabel) {
            var lines = MultiLineLabel.class.getDeclaredField("lines");
            lines.setAccessible(true);
            return String.join(" ", (String[])lines.get(part));
        }
        String text = "";
        if (part instanceof Container)
            for (Component child : ((Container)part).getComponents())
                text += words(child);
        return text;
    }

    static void note(String name, Object text) throws Exception
    {
        Files.writeString(Path.of(name + ".txt"), String.valueOf(text));
    }

    static String here(String name)
    {
        return new File(name).getAbsolutePath();
    }

    static ImagePlus show(String name)
    {
        ImagePlus image = IJ.openImage(here(name));
        image.show();
        return image;
    }

    static Thread macro(String code)
    {
        Thread thread = new Thread(() -> IJ.runMacro(code), "Run$_Macro$");
        thread.start();
        return thread;
    }

    static void fill(GenericDialog dialog, String name, String value)
    {
        Component[] parts = dialog.getComponents();
        for (int i = 0; i < parts.length; i++) {
            if (!(parts[i] instanceof Label) ||
                !((Label)parts[i]).getText().split(" ")[0].equals(name))
                continue;
            if (parts[i + 1] instanceof Choice)
                ((Choice)parts[i + 1]).select(value);
            else
                ((TextField)parts[i + 1]).setText(value);
        }
    }

    static void throughTheDialog() throws Exception
    {
        show("psf.tif").setTitle("psf " + TITLE);
        ImagePlus source = show("in/cells.tif");
        source.setTitle(TITLE);
        source.setRoi(2, 3, 10, 12);
        source.changes = true;
        // Which window is in front depends on when the display gets round to the PSF's.
        Thread command = new Thread(() -> IJ.run("hbip deconv"));
        WindowManager.setTempCurrentImage(command, source);
        command.start();
        await(() -> shown(GenericDialog.class) != null);
        GenericDialog dialog = shown(GenericDialog.class);
        Robot robot = new Robot();
        robot.waitForIdle();
        ImageIO.write(robot.createScreenCapture(dialog.getBounds()), "png", new File("dialog.png"));
        fill(dialog, "psf", "psf " + TITLE);
        fill(dialog, "offset", "0");
        fill(dialog, "keep-saturated", "yes");
        fill(dialog, "frame", "hessian");
        for (Object box : dialog.getCheckboxes())
            ((Checkbox)box).setState(((Checkbox)box).getLabel().equals("theta"));
        note("dialog-size", dialog.getWidth() + " " + dialog.getHeight());
        dialog.keyPressed(
            new KeyEvent(dialog, KeyEvent.KEY_PRESSED, 0, 0, KeyEvent.VK_ENTER, '\n'));
        await(() -> WindowManager.getImage(TITLE + "-deconv") != null);
        ImagePlus result = WindowManager.getImage(TITLE + "-deconv");
        await(() -> result.getInfoProperty() != null);
        note("titles", String.join("\n", WindowManager.getImageTitles()));
        note("source", source.changes + " " + source.getRoi().getBounds().width);
        note("report", result.getInfoProperty());
        IJ.saveAsTiff(result, here("dialog.tif"));
        source.changes = false;
        IJ.run("Close All");
    }

    static void inBatchMode() throws Exception
    {
        macro("setBatchMode(true); open('" + here("movie.tif") + "'); Stack.setPosition(2, 2, 2);"
              + "run('hbip copy', ' '); saveAs('Tiff', '" + here("movie-copy.tif") + "');"
              + "run('Close All');")
            .join();
    }

    static void withAMistake() throws Exception
    {
        show("in/cells.tif");
        Thread caller = macro("run('hbip deconv', 'na=7');");
        await(() -> shown(MessageDialog.class) != null);
        MessageDialog dialog = shown(MessageDialog.class);
        note("error", words(dialog));
        dialog.dispose();
        caller.join();
        note("after-error", String.join("\n", WindowManager.getImageTitles()));
    }

    static void withEscape() throws Exception
    {
        Thread caller = macro("run('hbip deconv', 'iterations=1000000 tolerance=0 solver=ias');"
                              + "rename('went on');");
        var status = ImageJ.class.getDeclaredField("statusLine");
        status.setAccessible(true);
        JLabel line = (JLabel)status.get(IJ.getInstance());
        await(() -> line.getText().matches("hbip: (?!starting).*"));
        note("status", line.getText());
        IJ.getInstance().keyPressed(new KeyEvent(line, KeyEvent.KEY_PRESSED, 0, 0,
                                                 KeyEvent.VK_ESCAPE, KeyEvent.CHAR_UNDEFINED));
        caller.join();
        await(()
                  -> new File(IJ.getDir("temp"))
                             .list((folder, name) -> name.startsWith("hbip"))
                             .length == 0);
        note("after-escape", String.join("\n", WindowManager.getImageTitles()));
        IJ.run("Close All");
    }

    public static void main(String[] arguments) throws Exception
    {
        int status = 1;
        try {
            new ImageJ(ImageJ.EMBEDDED);
            throughTheDialog();
            inBatchMode();
            withAMistake();
            withEscape();
            Thread.currentThread().setName("Run$_example");
            Macro.setOptions("input=[" + here("in") + "] output=[" + here("out") + "]");
            IJ.runMacroFile(arguments[0]);
            note("log", IJ.getLog());
            status = 0;
        } catch (Throwable failure) {
            failure.printStackTrace();
            for (Window window : Window.getWindows())
                System.err.println(window + " " + words(window));
        }
        Runtime.getRuntime().halt(status);
    }
}
