import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat_ws;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;

/** The paper's Algorithm 3, on a Dataset. Arguments: INPUT OUTPUT, and those of Ngrams. */
public class OnSpark {
    public static void main(String[] words) throws Exception {
        Ngrams ngrams = Ngrams.of(Arrays.copyOfRange(words, 2, 6));
        SparkSession spark = SparkSession.builder().appName("n-grams").getOrCreate();
        // The job's own time starts when all executors have registered. The list includes the driver.
        int executors = spark.sparkContext().getConf().getInt("spark.executor.instances", 0);
        for (int tenths = 0; spark.sparkContext().statusTracker().getExecutorInfos().length != executors + 1; tenths++) {
            if (tenths == 5000) throw new IllegalStateException("the cluster does not give " + executors + " executors");
            Thread.sleep(100);
        }
        long started = System.nanoTime();

        // Bytes, because strings would be decoded and encoded again.
        FlatMapFunction<byte[], byte[]> slide = article -> {
            ArrayList<byte[]> keys = new ArrayList<>();
            byte[] prefix = ngrams.prefix(article);
            ngrams.slide(article, article.length, (start, end) -> {
                byte[] key = Arrays.copyOf(prefix, prefix.length + end - start);
                System.arraycopy(article, start, key, prefix.length, end - start);
                keys.add(key);
            });
            return keys.iterator();
        };
        spark.read()
                .option("lineSep", Ngrams.ARTICLE_END)
                .option("recursiveFileLookup", true)
                .text("file:" + words[0])
                .select(col("value").cast("binary"))
                .as(Encoders.BINARY())
                .flatMap(slide, Encoders.BINARY())
                .groupBy(col("value").cast("string").as("key"))
                .count()
                .where(col("count").geq(ngrams.minCount()))
                .select(concat_ws("\t", col("key"), col("count")))
                .write()
                .text("file:" + words[1]);
        Files.writeString(Path.of(words[1], "_seconds"), Double.toString((System.nanoTime() - started) / 1_000_000 / 1e3));
        spark.stop();
    }
}
