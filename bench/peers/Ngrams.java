import java.io.Serializable;
import java.util.Arrays;

/** What to count, from the arguments JOB LEAST_ORDER MOST_ORDER MIN_COUNT. */
public record Ngrams(boolean perArticle, int least, int most, long minCount) implements Serializable {
    /** Ends each record of the input, which is one article. */
    static final String ARTICLE_END = "</doc>\n";

    /** Receives an n-gram as a range of the article's bytes. */
    interface Taker<E extends Exception> {
        void take(int start, int end) throws E;
    }

    static Ngrams of(String... words) {
        return new Ngrams(
                words[0].equals("per-article"),
                Integer.parseInt(words[1]),
                Integer.parseInt(words[2]),
                Long.parseLong(words[3]));
    }

    /** What each key of an article starts with: its name and a tab, or nothing. */
    byte[] prefix(byte[] article) {
        if (!perArticle) return new byte[0];
        int start = "<doc title=\"".length(), end = start;
        while (article[end] != '"') end++;
        byte[] prefix = Arrays.copyOfRange(article, start, end + 1);
        prefix[end - start] = '\t';
        return prefix;
    }

    /** The paper's sliding(), for every sentence and order. No string is built. */
    <E extends Exception> void slide(byte[] article, int size, Taker<E> taker) throws E {
        int start = 0;
        while (article[start++] != '\n') {}
        while (start < size) {
            int next = 0;
            for (int end = start, n = 0; n < most; end++) {
                if (article[end] != ' ' && article[end] != '\n') continue;
                if (++n == 1) next = end + 1;
                if (n >= least) taker.take(start, end);
                if (article[end] == '\n') break;
            }
            start = next;
        }
    }
}
