package eckart;

import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;

/**
 * Lends Hadoop's file systems to the eckart program, which parses the bytes itself. Python on an executor cannot
 * reach them. The driver compiles this with Janino, which is part of Spark and knows neither lambdas nor generics.
 * hadoop.go is the other end.
 */
public class Files implements Function {
    private Broadcast configuration, task;
    private String worker, step;

    private transient FSDataInputStream input;
    private transient OutputStream output;
    private transient Path inputPath, outputPath;

    public void configure(JavaSparkContext context, Configuration hadoop, String worker) {
        this.configuration = context.broadcast(new SerializableConfiguration(hadoop));
        this.worker = worker;
    }

    /** Returns the result for each share. The file has the messages: the task, and then the shares. */
    public JavaRDD job(JavaSparkContext context, String step, String file, int count) throws IOException {
        List shares = new ArrayList();
        DataInputStream messages = new DataInputStream(new BufferedInputStream(new FileInputStream(file)));
        try {
            this.step = step;
            this.task = context.broadcast(receive(messages));
            while (shares.size() < count) shares.add(receive(messages));
        } finally {
            messages.close();
        }
        return context.parallelize(shares, count).map(this);
    }

    public void endJob() {
        task.destroy();
    }

    public void close() throws IOException {
        configuration.destroy();
        if (input != null) input.close();
    }

    /** Runs the program on one share, and serves it until it gives its result. */
    public Object call(Object share) throws Exception {
        final TaskContext context = TaskContext.get();
        File complaints = File.createTempFile("eckart-", ".txt");
        String[] command = {
            SparkFiles.get(worker), "spark", "work", step, "" + context.partitionId(), "--threads=" + context.cpus()
        };
        try {
            final Process process = start(command, complaints);
            Thread guard = new Thread() { // a read from a pipe cannot be interrupted
                public void run() {
                    try {
                        while (process.isAlive() && !context.isInterrupted()) Thread.sleep(100L);
                    } catch (InterruptedException ignored) {
                        // Nobody else knows this thread.
                    }
                    if (context.isInterrupted()) process.destroyForcibly();
                }
            };
            guard.setDaemon(true);
            guard.start();
            try {
                return serve(process, (byte[]) share);
            } catch (IOException closed) {
                int status = process.waitFor();
                String said = new String(java.nio.file.Files.readAllBytes(complaints.toPath()), StandardCharsets.UTF_8);
                if (!said.startsWith("eckart: ")) said = "eckart: the eckart program ended with status " + status + " " + said;
                throw new IOException("EckartError: " + said.substring("eckart: ".length()));
            } finally {
                process.destroyForcibly();
            }
        } finally {
            complaints.delete();
            org.apache.hadoop.io.IOUtils.closeStream(input);
            org.apache.hadoop.io.IOUtils.closeStream(output);
        }
    }

    private static Process start(String[] command, File complaints) throws IOException {
        try {
            return new ProcessBuilder(command).redirectError(complaints).start();
        } catch (IOException refused) {
            throw new IOException("EckartError: an executor cannot run eckart: " + refused.getMessage()
                + "; if its platform differs, name a build for it with --worker-binary");
        }
    }

    private byte[] serve(Process process, byte[] share) throws IOException {
        DataOutputStream to = new DataOutputStream(process.getOutputStream());
        DataInputStream back = new DataInputStream(process.getInputStream());
        try {
            send(to, (byte[]) task.value());
            send(to, share);
            while (true) {
                String command = new String(receive(back), StandardCharsets.UTF_8);
                byte[] data = receive(back);
                if (command.equals("done")) return data;
                send(to, answer(command, data));
            }
        } finally {
            org.apache.hadoop.io.IOUtils.closeStream(to); // so that the program cannot wait for ever
        }
    }

    /** Carries out a command, whose fields are parted by zeros. The answer starts with + or, for a fault, ? or -. */
    public byte[] answer(String command, byte[] data) {
        String[] fields = command.split("\0");
        try {
            Path path = new Path(fields[1]);
            FileSystem system = path.getFileSystem(((SerializableConfiguration) configuration.value()).value());
            String verb = fields[0];
            if (verb.equals("read")) return read(system, path, Long.parseLong(fields[2]), Integer.parseInt(fields[3]));
            if (verb.equals("stat")) return describe(new FileStatus[] {system.getFileStatus(path)});
            if (verb.equals("list")) return describe(system.listStatus(path));
            if (verb.equals("glob")) return describe(system.globStatus(path));
            if (verb.equals("write")) write(system, path, data);
            else finish(system, path);
            return text("+");
        } catch (FileNotFoundException absent) {
            return text("?");
        } catch (Exception fault) {
            return text("-" + fault);
        }
    }

    private byte[] read(FileSystem system, Path path, long offset, int length) throws IOException {
        if (!path.equals(inputPath)) {
            if (input != null) input.close();
            inputPath = null;
            input = system.open(path);
            inputPath = path;
        }
        byte[] answer = new byte[1 + length];
        answer[0] = (byte) '+';
        input.seek(offset);
        input.readFully(answer, 1, length);
        return answer;
    }

    /** Gives each file's path and its size, which is -1 for a folder. */
    private static byte[] describe(FileStatus[] all) {
        StringBuilder list = new StringBuilder("+");
        for (int i = 0; all != null && i < all.length; i++) {
            list.append(all[i].getPath().toString()).append('\0');
            list.append(all[i].isDirectory() ? -1L : all[i].getLen()).append('\0');
        }
        return text(list.toString());
    }

    /** Appends to this attempt's file. It lies beside the folder that it is meant for. */
    private void write(FileSystem system, Path path, byte[] data) throws IOException {
        if (output == null) {
            system.getFileStatus(path.getParent()); // a job that was given up must not get its folder back
            outputPath = new Path(path.getParent().getParent(), "attempt-" + TaskContext.get().taskAttemptId());
            output = system.create(outputPath);
        }
        output.write(data);
    }

    /** Puts the file in its place, unless another attempt has put the same bytes there. */
    private void finish(FileSystem system, Path path) throws IOException {
        output.close();
        if (!system.exists(path) && !system.rename(outputPath, path) && !system.exists(path)) {
            throw new IOException("cannot rename " + outputPath);
        }
    }

    private static byte[] text(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    private static void send(DataOutputStream to, byte[] message) throws IOException {
        to.writeLong(Long.reverseBytes((long) message.length));
        to.write(message);
        to.flush();
    }

    private static byte[] receive(DataInputStream from) throws IOException {
        byte[] message = new byte[(int) Long.reverseBytes(from.readLong())];
        from.readFully(message);
        return message;
    }
}
