package stock;

/** Counts what is on the shelf. */
public final class Stock {
    public static int total(int... counts) {
        return java.util.Arrays.stream(counts).sum();
    }
}
