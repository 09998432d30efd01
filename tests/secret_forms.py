"""Ways to write a secret, and text that only looks like one. Each is a file's name and its text; `§` is the secret."""


def _table(text):
    rows = (line.split(None, 1) for line in text.strip().split("\n"))
    return [(path, form.replace("⏎", "\n") + "\n") for path, form in rows]


# These take a password that a person thought up, as well as a random one.
PASSWORDS = _table(r"""
a.sh            export DB_PASSWORD=§
a.sh            AWS_SECRET_ACCESS_KEY=§ ./deploy
a.sh            readonly TOKEN='§'
a.sh            deploy --password § --verbose
a.sh            deploy --api-key=§
a.sh            deploy --client-secret "§"
a.sh            : "${DB_PASSWORD:-§}"
a.sh            PGPASSWORD=${PW:=§} psql
a.sh            mysql -u root -p§ shop
a.sh            curl -s -u admin:§ https://example.org
a.sh            sshpass -p '§' ssh host
a.sh            docker login -u ci -p § registry
a.sh            redis-cli -h cache -a § ping
a.sh            java -Ddb.password=§ -jar a.jar
a.sh            curl -H "Authorization: Bearer §" host
a.sh            curl -H 'X-Api-Key: §' host
a.sh            curl -d "{\"password\": \"§\"}" host
a.sh            PASSWORD="${1:-§}"
a.sh            echo "§" | docker login --password-stdin -u a
a.sh            psql "postgresql://a:§@h/db"
a.sh            git clone https://oauth2:§@host/a.git
a.sh            aws configure set aws_secret_access_key §
a.sh            kubectl create secret generic a --from-literal=password=§
a.sh            openssl pkcs12 -passin pass:§
a.sh            keytool -storepass § -list
a.sh            export DB_PASSWORD=§ # prod
a.sh            mysql --user=root --password=§
a.sh            echo "root:§" | chpasswd
a.sh            export SECRET_KEY_BASE=§; run
a.fish          set -gx API_TOKEN §
a.bat           set DB_PASSWORD=§
a.ps1           $env:DB_PASSWORD = "§"
a.ps1           $p = ConvertTo-SecureString "§" -AsPlainText
Makefile        API_TOKEN ?= §
Dockerfile      ENV SECRET_KEY=§ \⏎    DEBUG=0
Dockerfile      FROM x⏎ENV DB_PASSWORD §
Dockerfile      ARG NPM_TOKEN="§"
Dockerfile      ENV API_TOKEN "§"
Dockerfile      RUN echo "password=§" > /a
Dockerfile      ARG DB_PASSWORD=§
Dockerfile.dev  ENV A=1 \⏎    DB_PASS=§
compose.yml     environment:⏎  - "MYSQL_PASSWORD=§"
compose.yml     environment:⏎  - MYSQL_ROOT_PASSWORD=§⏎  - A=1
compose.yml     POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-§}
a.yml           production:⏎  password: §  # rotate⏎  pool: 5
a.yml           db: {user: app, password: §, pool: 5}
a.yml           env:⏎  - name: DB_PASSWORD⏎    value: §⏎  - name: A
a.yml           env:⏎  - name: "API_TOKEN"⏎    value: "§"
a.yml           password: |⏎  §⏎user: app
a.yml           client_secret: >-⏎  §⏎user: app
a.yml           password:⏎  §⏎user: app
a.yml           password: <%= ENV.fetch("PW", "§") %>
a.yml           kind: Secret⏎data:⏎  anything: §⏎---⏎kind: Pod⏎data:⏎  a: b
a.yml           password: &pw §
a.yml           password: !!str §
a.yml           - {name: DB_PASSWORD, value: §}
a.yml           - value: §⏎  name: DB_PASSWORD
a.yml           - name: DB_PASSWORD  # prod⏎  value: '§'
a.yml           - key: API_TOKEN⏎  value: |⏎    §
a.yml           args: ["--password", "§"]
a.yml           args:⏎  - --password⏎  - §
a.yml           command: redis-server --requirepass §
a.yml           "password" : "§"
a.properties    spring.datasource.password=§
a.properties    spring.datasource.password=${DB_PW:§}
a.properties    url=jdbc:mysql://db/shop?user=app&password=§&ssl=true
a.properties    url=jdbc:sqlserver://db;user=sa;password=§;encrypt=true
a.properties    url=jdbc:oracle:thin:scott/§@db:1521:shop
a.properties    db.password : §
a.properties    db.password §
a.ini           [db]⏎passwd = §
a.toml          api_key = "§"
a.toml          password = '''§'''
a.tf            variable "db_password" {⏎  type = string⏎  default = "§"⏎}
redis.conf      port 6379⏎requirepass §
a.json          {"clientSecret": "§"}
a.json          {"Default": "Server=db;User Id=sa;Password=§;Encrypt=true"}
a.json          {"Default": "Driver={SQL};Uid=sa;Pwd={§};"}
a.json          {"Blob": "AccountName=shop;AccountKey=§;EndpointSuffix=x"}
a.json          [{"name": "DB_PASSWORD", "value": "§"}]
a.json          [{⏎  "key": "api_key",⏎  "type": "text",⏎  "value": "§"⏎}]
a.json          [{"value": "§", "name": "DB_PASSWORD"}]
a.json          [{"ParameterKey": "DbPassword", "ParameterValue": "§"}]
a.json          {"password":"§"}
a.json          {"password":⏎  "§"}
a.json          {"headers": [{"key":"Authorization","value":"Bearer §"}]}
a.xml           <password>§</password>
a.xml           <password>⏎  §⏎</password>
a.xml           <db:password><![CDATA[§]]></db:password>
a.xml           <Resource username="app" password="§"/>
a.xml           <property name="password" value="§"/>
a.xml           <property value="§" name="password"/>
a.xml           <property name="hibernate.connection.password">§</property>
a.xml           <property name="password"><value>§</value></property>
a.xml           <name>db.password</name>⏎<value>§</value>
a.xml           <param-name>apiKey</param-name>⏎<param-value>§</param-value>
a.xml           <Password encrypted="false">§</Password>
a.xml           <setting name="ApiKey" serializeAs="String">⏎  <value>§</value>
a.xml           <Parameter name='password' value='§'/>
a.xml           <property⏎    name="password"⏎    value="§" />
a.xml           <string name="google_api_key" translatable="false">§</string>
a.xml           <meta-data android:name="com.a.API_KEY" android:value="§"/>
a.xml           <a url="jdbc:mysql://h/d?user=a&amp;password=§&amp;x=1"/>
a.xml           <Item Key="Password" Value="§"/>
a.plist         <key>ApiKey</key>⏎<string>§</string>
web.config      <add key="SmtpPassword" value="§" />
web.config      <add connectionString="Data Source=db;Password=§" />
a.py            API_KEY: str = '§'  # rotate
a.py            API_KEY: Final[str | None] = b'§'
a.py            CLIENT_SECRET = (⏎    "§"⏎)
a.py            PASSWORD = \⏎    "§"
a.py            PASSWORD = '''§'''
a.py            key = os.environ.get("X_SECRET", "§")
a.py            SECRET_KEY = os.getenv("KEY", "§")
a.py            key = env("SECRET_KEY", default="§")
a.py            key = os.getenv("API_TOKEN") or "§"
a.py            os.environ["API_TOKEN"] = "§"
a.py            connect(host="db", password="§")
a.py            def connect(password: str = "§"): ...
a.py            get(url, auth=("admin", "§"))
a.py            smtp.login("me", "§")
a.py            headers = {"Authorization": "Token §"}
a.py            URL = "https://api.example.org/v1?api_key=§&page=2"
a.py            DSN = "host=db password=§ dbname=shop"
a.py            BROKER = "redis://:§@cache:6379/0"
a.py            if password == "§": enter()
a.py            # password: §
a.py            parser.add_argument("--password", default="§")
a.py            SECRET_KEY = config("SECRET_KEY", default="§", cast=str)
a.py            password: SecretStr = SecretStr("§")
a.py            api_key: str = Field(default="§")
a.py            api_key: str = Field("§", env="API_KEY")
a.py            os.environ.setdefault("DB_PASSWORD", "§")
a.py            KEY = os.environ.get(⏎    "API_SECRET",⏎    "§",⏎)
a.py            DATABASES = {'default': {'PASSWORD': '§'}}
a.py            user, password = "admin", "§"
a.py            self._password = u"§"
a.py            app.config["SECRET_KEY"] = "§"
a.py            password: Annotated[str, Doc("x")] = "§"
a.py            User.objects.create_user("a", password = "§")
a.py            HEADERS = {"Authorization": "Bearer " + "§"}
a.py            DSN = "Server=a;Password=" + "§"
a.py            DSN = "Server=a;Password='§';A=1"
a.py            TOKEN = f"§"
a.rb            login(:password => '§')
a.rb            key = ENV.fetch("API_KEY") { "§" }
a.rb            key = ENV.fetch("API_KEY", "§")
a.rb            key = ENV["API_KEY"] || "§"
a.rb            @password ||= '§'
a.rb            PASSWORD = <<~TEXT⏎  §⏎TEXT
a.rb            config.secret_key = %q{§}
a.rb            SECRET = "§".freeze
a.rb            set :db_password, '§'
a.ts            const options = { "clientSecret": "§" }
a.ts            const key = process.env.JWT_SECRET || "§"
a.ts            const key = process.env["JWT_SECRET"] ?? `§`
a.ts            class A { private readonly apiKey?: string = '§' }
a.ts            const password =⏎  '§'
a.ts            xhr.setRequestHeader("Authorization", "Bearer §")
a.ts            export const API_KEY = <string>"§"
a.ts            const secret: Readonly<string> = "§" as const
a.ts            const password:string='§'
a.tsx           const a = <Map apiKey={"§"} />
a.go            var password string = "§"
a.go            var jwtSecret = []byte("§")
a.go            func f() { token := `§` }
a.go            var dsn = "postgres://app:§@db/shop"
a.go            var dsn = "app:§@tcp(db:3306)/shop"
a.go            const (⏎  dbPassword     = "§"⏎)
a.go            c := Config{Password: "§"}
a.go            var apiKey, other = "§", "b"
a.go            p := flag.String("password", "§", "usage")
a.go            type A struct { Secret string `env:"SECRET" envDefault:"§"` }
a.go            req.SetBasicAuth("a", "§")
a.go            var token   string = "§"
a.rs            const API_KEY: &str = "§";
a.rs            static API_KEY: &'static str = r#"§"#;
a.rs            fn f() { let password = String::from("§"); }
a.rs            fn f() { env::var("API_KEY").unwrap_or_else(|_| "§".into()); }
a.rs            pub const SECRET: &[u8] = b"§";
a.rs            const SECRET: &[u8; 24] = b"§";
a.rs            let c = C { password: "§".to_string() };
A.java          class A { static final String PASSWORD = "§"; }
A.java          class A { void f() { source.setPassword("§"); } }
A.java          class A { void f() { props.put("password", "§"); } }
A.java          class A { @Value("${db.password:§}") String given; }
A.java          class A { void f() { DriverManager.getConnection(url, "app", "§"); } }
A.java          char[] password = "§".toCharArray();
A.java          String password =⏎        "§";
A.java          String p = System.getenv().getOrDefault("DB_PASSWORD", "§");
A.java          String p = Optional.ofNullable(System.getenv("DB_PASSWORD")).orElse("§");
A.java          Foo.builder().apiKey("§").build();
A.cs            class A { public string ApiKey { get; set; } = @"§"; }
A.cs            class A { object c = new NetworkCredential("app", "§"); }
A.cs            var p = Configuration["Jwt:Secret"] ?? "§";
A.cs            public string Password => "§";
A.cs            var p = Environment.GetEnvironmentVariable("API_KEY") ?? "§";
a.c             char password[] = "§";
a.c             #define WIFI_PASSWORD "§"
a.c             static const char *api_key = "§";
a.c             const wchar_t password[32] = L"§";
a.cpp           const std::string password{"§"};
a.kt            val apiKey: String? = "§"
a.kt            val headers = mapOf("password" to "§")
a.kt            val password by lazy { "§" }
a.kt            val p = System.getenv("DB_PASSWORD") ?: "§"
a.swift         let apiKey: String = "§"
a.php           <?php define('DB_PASSWORD', '§');
a.php           <?php $config['db']['password'] = '§';
a.php           <?php return ['password' => env('DB_PW', '§')];
a.php           <?php $key = getenv('API_KEY') ?: '§';
a.php           <?php $db = new mysqli("db", "app", "§", "shop");
a.php           <?php private const API_KEY = '§';
a.php           <?php define( 'AUTH_KEY',         '§' );
a.php           <?php $dbpass='§';
a.vb            Dim password As String = "§"
build.gradle    storePassword "§"
a.sql           CREATE USER app IDENTIFIED BY '§';
a.sql           ALTER USER app IDENTIFIED WITH mysql_native_password BY '§';
a.sql           CREATE ROLE app WITH LOGIN PASSWORD '§';
a.sql           INSERT INTO users (name, password) VALUES ('a', '§');
a.sql           CREATE LOGIN a WITH PASSWORD = N'§';
a.sql           ALTER USER a WITH ENCRYPTED PASSWORD '§';
a.http          Authorization: Basic §
n.ipynb         {"source": ["api_key = \"§\"\n"]}
n.ipynb         {"source": [⏎  "secret = (\n",⏎  "    \"§\"\n",⏎  ")"]}
n.ipynb         {"source": ["%env API_TOKEN=§\n"]}
.npmrc          //registry.example.org/:_authToken=§
.netrc          machine example.org login me password §
.pgpass         db:5432:shop:app:§
.htpasswd       admin:§
.env            # Mail⏎export SMTP_LOGIN=§
master.key      §
a.js            const { API_KEY = "§" } = process.env
a.js            module.exports = { secret: process.env.SECRET ? process.env.SECRET : '§' }
a.js            jwt.sign(payload, "§")
a.js            const password = /* prod */ "§"
a.js            const apiKey = // prod⏎  "§"
a.m             NSString *const kApiKey = @"§";
a.pl            my $passwd = q{§};
a.ex            config :app, secret_key_base: "§"
a.clj           {:password "§"}
a.R             api_key <- "§"
a.scala         val password: String = "§"
a.conf          proxy_set_header Authorization "Basic §";
a.ipynb         {"source": ["os.environ[\"API_KEY\"] = \"§\""]}
a.ipynb         {"source": ["k = os.getenv(\"API_KEY\", \"§\")\n"]}
a.ipynb         {"source": "import a\npassword = '§'\n"}
a.vue           <script>const apiKey = '§'</script>
a.html          <input type="hidden" name="api_key" value="§">
a.erb           <% password = "§" %>
.pypirc         password = §
.env.local.bak  A=§
a.md            export OPENAI_API_KEY=§
README.md       Log in with `password: §`.
README.md       # The password is §
""")

# Under these names, or in these places, only a random value is a secret.
KEYS = _table(r"""
a.py            STRIPE_KEY = "§"
a.py            API_KEY_FOR_MAPS = "§"
a.py            SECRET_KEY_FALLBACKS = [⏎    "§",⏎]
a.py            token = decode("§")
a.py            SCRIPT = '''⏎export TOKEN=§⏎'''
a.py            URL = "https://blob.example.org/a?sv=1&sig=§"
a.py            DSN = "https://§@errors.example.org/1"
a.ts            const token = isLive ? '§' : ''
a.ts            const token = isLive⏎  ? '§'⏎  : ''
a.php           <?php define('NONCE_SALT', '§');
a.json          {"auths": {"example.org": {"auth": "§"}}}
a.yml           tokens:⏎  - §
a.txt           Rotate the token §
""")

HARMLESS = _table(r"""
a.rb            reset_token = "#{prefix}-#{random}"
a.rb            validates :password, length: { minimum: 8 }
a.rb            params.permit("password", "password2", "email")
a.py            '''Call it with password="example-secret".'''
a.py            token = tokens_v2.next_token1
a.py            TOKEN = "IDENT_UTF8"; secret_key = "settings.key2"
a.py            connect(password=password1, token=oauth2_token)
a.py            password = form.cleaned_data["password1"]
a.py            password = getpass("Password: ")
a.py            password = os.environ["DB_PASSWORD_2"]
a.py            PASSWORD = "password"
a.py            PASSWORD_FIELD = "passwd1"
a.py            PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2SHA1PasswordHasher"]
a.py            TOKEN_URL = "https://example.org/oauth2/v4/token"
a.py            TOKEN_CHARS = "abcdefghijklmnopqrstuvwxyz0123456789"
a.py            url = f"postgres://{user}:{password}@db/shop"
a.py            url = "postgres://%s:%s@db/shop" % (user, password)
a.py            dsn = "password=" + pw1 + "&user=" + name2
a.py            dsn = "password="+settings.pw1+"&user=a"
a.py            print("token:", token1, "key:", key2)
a.py            errors = {"password": "is too short"}
a.py            cache_key = "9f86d081884c7d659a2feaa0c55ad015"
a.py            key = "user_profile_v2_settings_2024"
a.py            tokenizer = "cl100k_base"
a.py            api_key = "<your-api-key-1>"
a.py            api_key = "YOUR_API_KEY_123"
a.py            private_key = "/etc/ssl/private/shop2.pem"
a.py            def hf_downloadTheWholeRepositoryAndAllItsFiles(): ...
a.py            ASIAPACIFICREGIONALS = 1
a.py            if key == "ArrowLeft2": bypass = "level2cache"
a.py            def sign(token, algorithm = "hmac512"): ...
a.py            token = r"[a-zA-Z_][0-9a-zA-Z_+-]*"
a.py            print(f"password={password!r}")
a.py            author = "user1234"
a.py            HEADER = "-----BEGIN RSA PRIVATE KEY-----"⏎class InvalidPrivateKeyFormatError2(Exception): ...
a.ts            const name = "task-runner-for-the-nightly-build-2"
a.ts            interface A { password: string; token: Token2 }
a.ts            fetch(url, { credentials: 'same-origin' })
a.ts            const h = { Authorization: `Bearer ${token}` }
a.ts            const labels = { password: 'Password', forgotPassword: 'auth.forgot.title' }
a.go            type A struct { Password string `json:"password,omitempty"` }
a.rs            fn f<'a>(token: &'a str, key: &'a Sha256) {}
A.java          class A { String key = "AES/GCM/PKCS5Padding"; byte[] secret = decodeBase64ToBytes(text); }
a.sh            export DB_PASSWORD=$1 TOKEN="$(cat token1.txt)" SECRET=${OTHER_2}
a.sh            docker login --password-stdin; mysql -p shop2024; mkdir -p build2024
a.sh            : "${DB_PASSWORD:?must be set}"
config.yml      password: <%= ENV['DB_PASSWORD2'] %>⏎token: ${{ secrets.TOKEN2 }}
config.yml      password: "{{ vault_password2 }}"⏎secret: true
config.yml      - name: DB_PASSWORD⏎  valueFrom:⏎    secretKeyRef:⏎      name: shop-db2⏎      key: password
config.yml      password:⏎  type: string⏎  minLength: 8
config.yml      secretName: shop-tls-2024⏎key: v1-deps-{{ checksum "a" }}
config.yml      url: https://ci:${{ secrets.PUSH_TOKEN }}@example.org/shop/v2.git
locales/nl.yml  field_password: wachtwoord
a.xml           <password>${env.DB_PASSWORD2}</password>
a.html          <label for="password">Passphrase</label><input type="password" id="password2">
a.sql           UPDATE users SET password = ? WHERE token = :token1;
package.json    {"js-tokens": "^4.0.0", "next-auth": "5.0.0-beta.3", "secret": "workspace:*"}
README.md       The password must have 8 characters. Users are identified by address.
README.md       Use https://user:password@host or http://localhost:8080/a@b.
.env.example    PORT=3000
.env.sample.all PORT=3000
tests/a.py      login(password="something")
""")
