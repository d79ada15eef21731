package stock;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class StockTest {
    @Test
    public void totalAddsUp() {
        assertEquals(5, Stock.total(2, 3));
    }
}
