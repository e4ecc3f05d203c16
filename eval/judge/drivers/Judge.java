import com.sun.tools.javac.api.JavacTaskPool;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Judges Java by JavacTask.parse(), with previews off. The protocol is described in judge.go. */
final class Judge {
  private static final int RELEASE = 25;
  private static final List<String> OPTIONS = List.of("-proc:none", "-Xlint:-options");

  // Building a compiler costs far more than parsing a small file, so the pool keeps one.
  private final JavacTaskPool pool = new JavacTaskPool(1);
  private final JavaFileManager files =
      ToolProvider.getSystemJavaCompiler().getStandardFileManager(null, null, null);

  public static void main(String[] arguments) throws IOException {
    if (Runtime.version().feature() != RELEASE) {
      System.err.println("this is Java " + Runtime.version() + ", not " + RELEASE);
      System.exit(1);
    }
    Judge judge = new Judge();
    InputStream in = new BufferedInputStream(System.in);
    System.out.println(Path.of(System.getProperty("java.home"), "lib", "src.zip"));
    for (int length; (length = readLength(in)) >= 0; ) {
      System.out.println(judge.complaint(in.readNBytes(length)).replaceAll("\\R\\s*", " "));
    }
  }

  /** Returns -1 at the end of the input. */
  private static int readLength(InputStream in) throws IOException {
    int length = 0;
    for (int digit; (digit = in.read()) != '\n'; length = length * 10 + digit - '0') {
      if (digit < 0) {
        return -1;
      }
    }
    return length;
  }

  private String complaint(byte[] bytes) {
    String text;
    try {
      text = StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException malformed) {
      return "unmappable character for encoding UTF-8";
    }
    var diagnostics = new DiagnosticCollector<JavaFileObject>();
    var source = SimpleJavaFileObject.forSource(URI.create("string:///Text.java"), text);
    pool.getTask(Writer.nullWriter(), files, diagnostics, OPTIONS, null, List.of(source), task -> {
      try {
        return task.parse();
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    });
    return diagnostics.getDiagnostics().stream()
        .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
        .map(error -> error.getLineNumber() + ":" + error.getColumnNumber() + ": " + error.getMessage(Locale.ROOT))
        .findFirst()
        .orElse("");
  }
}
