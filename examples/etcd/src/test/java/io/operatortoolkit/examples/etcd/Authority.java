package io.operatortoolkit.examples.etcd;

import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import java.util.UUID;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Issues certificates for 127.0.0.1 with PKCS #1 keys, as cert-manager writes them. */
final class Authority {
  private final X500Name name = new X500Name("CN=" + UUID.randomUUID());
  private final KeyPair keys;
  private final String certificate;

  Authority() throws Exception {
    keys = newKeys();
    certificate = sign(name, keys);
  }

  /** The entries of a TLS Secret. */
  Map<String, String> issue() throws Exception {
    KeyPair leaf = newKeys();
    String signed = sign(new X500Name("CN=leaf"), leaf);
    return Map.of("ca.crt", certificate, "tls.crt", signed, "tls.key", pem(leaf.getPrivate()));
  }

  void issueInto(Path directory) throws Exception {
    for (Map.Entry<String, String> file : issue().entrySet()) {
      Files.writeString(directory.resolve(file.getKey()), file.getValue());
    }
  }

  private String sign(X500Name subject, KeyPair owner) throws Exception {
    Date from = Date.from(Instant.now().minusSeconds(60));
    Date until = Date.from(Instant.now().plusSeconds(3600));
    var serial = BigInteger.valueOf(System.nanoTime()).abs();
    var address = new GeneralNames(new GeneralName(GeneralName.iPAddress, "127.0.0.1"));
    return pem(
        new JcaX509v3CertificateBuilder(name, serial, from, until, subject, owner.getPublic())
            .addExtension(
                Extension.basicConstraints, true, new BasicConstraints(subject.equals(name)))
            .addExtension(Extension.subjectAlternativeName, false, address)
            .build(new JcaContentSignerBuilder("SHA256withRSA").build(keys.getPrivate())));
  }

  private static KeyPair newKeys() throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(2048);
    return generator.generateKeyPair();
  }

  private static String pem(Object object) throws IOException {
    var text = new StringWriter();
    try (var writer = new JcaPEMWriter(text)) {
      writer.writeObject(object);
    }
    return text.toString();
  }
}
