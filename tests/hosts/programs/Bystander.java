import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** Loads native libraries, runs threads, takes a fault as an exception, and starts a process. */
public class Bystander {
    public static void main(String[] arguments) throws Exception {
        CRC32 checksum = new CRC32();
        checksum.update(IntStream.range(0, 1000).parallel().sum());
        System.out.println("checksum " + checksum.getValue());
        try {
            System.loadLibrary("cudart_absent");
        } catch (UnsatisfiedLinkError error) {
            System.out.println(error.getMessage());
        }
        try {
            recurse();
        } catch (StackOverflowError error) {
            System.out.println("overflow");
        }
        System.exit(new ProcessBuilder("echo", "child").inheritIO().start().waitFor());
    }

    private static void recurse() {
        recurse();
    }
}
