// Runs one of Weka's learners on a CSV file whose last column is the target. It prints the CPU
// seconds of the fastest of several fits, then the learner's result, one line of numbers each.

import java.io.File;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import weka.attributeSelection.ReliefFAttributeEval;
import weka.classifiers.Classifier;
import weka.classifiers.functions.MultilayerPerceptron;
import weka.classifiers.functions.SMOreg;
import weka.classifiers.functions.supportVector.Puk;
import weka.clusterers.XMeans;
import weka.core.Instances;
import weka.core.Utils;
import weka.core.converters.CSVLoader;

public class WekaPeer {
    public static void main(String[] args) throws Exception {
        CSVLoader loader = new CSVLoader();
        loader.setSource(new File(args[0]));
        Instances data = loader.getDataSet();
        data.setClassIndex(data.numAttributes() - 1);
        double[] result = null;
        long fastest = Long.MAX_VALUE;
        for (int fit = 0; fit < Integer.parseInt(args[1]); fit++) {
            long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            result = run(args[2], Utils.splitOptions(args[3]), new Instances(data));
            long end = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            fastest = Math.min(fastest, end - start);
        }
        System.out.println(fastest / 1e9);
        System.out.println(Arrays.toString(result));
    }

    static double[] run(String task, String[] options, Instances data) throws Exception {
        double[] byGene = new double[data.classIndex()], byRow = new double[data.numInstances()];
        switch (task) {
            case "order":  // in which the perceptron visits the rows
                IntStream.range(0, byRow.length).forEach(i -> data.instance(i).setValue(0, i));
                data.randomize(new Random(0));
                return data.attributeToDoubleArray(0);
            case "perceptron":  // the output's bias and weights, then each hidden unit's
                MultilayerPerceptron network = new MultilayerPerceptron();
                network.setOptions(options);
                network.buildClassifier(data);
                return numbers("(?:Threshold|Node \\d+|Attrib \\S+) {4}(\\S+)", network);
            case "relieff":
                ReliefFAttributeEval relief = new ReliefFAttributeEval();
                relief.buildEvaluator(data);
                for (int i = 0; i < byGene.length; i++) byGene[i] = relief.evaluateAttribute(i);
                return byGene;
            case "linear_svr":
                SMOreg linear = new SMOreg();
                linear.buildClassifier(data);
                return numbers("([\\d.]+) \\* \\(normalized\\)", linear);
            case "puk_svr":  // predictions halfway between each of the first rows and the next
                SMOreg curved = new SMOreg();
                curved.setKernel(new Puk());
                curved.buildClassifier(data);
                double[] predictions = new double[20];
                for (int row = 0; row < predictions.length; row++) {
                    weka.core.Instance point = (weka.core.Instance) data.instance(row).copy();
                    for (int i = 0; i < byGene.length; i++)
                        point.setValue(i, (point.value(i) + data.instance(row + 1).value(i)) / 2);
                    predictions[row] = curved.classifyInstance(point);
                }
                return predictions;
            case "xmeans":
                data.setClassIndex(-1);
                data.deleteAttributeAt(byGene.length);
                XMeans clusters = new XMeans();
                clusters.buildClusterer(data);
                for (int i = 0; i < byRow.length; i++)
                    byRow[i] = clusters.clusterInstance(data.instance(i));
                return byRow;
            default:
                throw new IllegalArgumentException("unknown task " + task);
        }
    }

    static double[] numbers(String pattern, Classifier model) {
        return Pattern.compile(pattern).matcher(model.toString()).results()
            .mapToDouble(match -> Double.parseDouble(match.group(1))).toArray();
    }
}
