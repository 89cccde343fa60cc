import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Queries CUDA through JNI from a pool of threads, each on a device of its own, as ND4J does. */
public class Pool {
    static final int THREADS = 8, TASKS = 64, QUERIES = 500;
    static final AtomicInteger nextDevice = new AtomicInteger();
    static final ThreadLocal<Integer> device =
        ThreadLocal.withInitial(() -> setDevice(nextDevice.getAndIncrement()));

    static native int setDevice(int device);
    static native String describeCurrentDevice();

    /** Enough rounds for the JIT's frames to be on the stack, and one collection amid the calls. */
    static int countRightAnswers(int task) {
        String expected = "Fake GPU " + device.get() + " at " + (1980000 + device.get());
        int right = 0;
        for (int i = 0; i < QUERIES; i++)
            if (describeCurrentDevice().equals(expected))
                right++;
        if (task == TASKS / 2)
            System.gc();
        return right;
    }

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("pool");
        setDevice(0);
        describeCurrentDevice(); // the JVM binds lazily, and calls that race with that are not kept
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        List<Future<Integer>> results = new ArrayList<>();
        for (int i = 0; i < TASKS; i++) {
            int task = i;
            results.add(pool.submit(() -> countRightAnswers(task)));
        }
        pool.shutdown();
        int right = 0;
        for (Future<Integer> result : results)
            right += result.get();
        System.out.println(right + " right answers from " + nextDevice + " devices");
    }
}
